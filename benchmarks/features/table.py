"""Times each feature through each interface against a reference, for docs/speed.md.

usage: table.py BUILD_FOLDER [WORD]    With a word, only the rows whose names have it.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

BUILD = Path(sys.argv[1]).resolve()
HERE = Path(__file__).resolve().parent
GPUMOCK = BUILD / "bin/gpumock"
WORK = BUILD / "bin/feature_work"
FAKES = {"OpenCL": "opencl", "CUDA": "cuda", "LevelZero": "level_zero", "HIP": "hip"}
COLUMNS = [*FAKES, "Layer"]
POCL = {"OCL_ICD_FILENAMES": "libpocl.so.2"}
TARGET = 3
TURNS = 3
NOT_IN_THIS_API = 77

Words = list[str | int | Path]
# Seconds for a column and a size.
Timer = Callable[[str, int], float]


class NotInThisApi(Exception):
    pass


def variables_for(column: str) -> dict[str, str]:
    """Those of `gpumock env`, or for PoCL only the choice of driver."""
    if column == "PoCL":
        return os.environ | {"OCL_ICD_VENDORS": POCL["OCL_ICD_FILENAMES"]}
    changes = json.loads(run([GPUMOCK, "env", "--format", "json"], chosen_by_user(column)))
    return os.environ | dict(changes["set"]) | (POCL if column == "Layer" else {})


def chosen_by_user(column: str) -> dict[str, str]:
    return os.environ | (POCL | {"GPUMOCK_DRIVER": "real"} if column == "Layer" else {})


def driver_of(column: str) -> str:
    return "PoCL" if column == "Layer" else column


def run(words: Words, variables: dict[str, str]) -> str:
    with tempfile.TemporaryFile("w+") as errors:
        process = subprocess.run(
            list(map(str, words)), env=variables, stdout=subprocess.PIPE, stderr=errors, text=True
        )
        if process.returncode == NOT_IN_THIS_API:
            raise NotInThisApi
        if process.returncode not in (0, 86):
            errors.seek(0)
            sys.exit(f"{words} failed:\n{process.stdout[-2000:]}{errors.read()[-2000:]}")
    return process.stdout


def wall_time(words: Words, variables: dict[str, str]) -> float:
    start = time.perf_counter()
    run(words, variables)
    return time.perf_counter() - start


def inside(feature: str, on: str = "") -> Timer:
    """The feature's own time, in a process that has started."""

    def timer(column: str, size: int) -> float:
        column = on or column
        return float(run([WORK, driver_of(column), feature, size], variables_for(column)))

    return timer


def command(feature: str, *options: str) -> Timer:
    def timer(column: str, size: int) -> float:
        program: Words = [WORK, driver_of(column), feature, size, "once"]
        return wall_time([GPUMOCK, *options, "--", *program], chosen_by_user(column))

    return timer


def first_context(column: str) -> Path:
    return BUILD / f"benchmarks/first_{FAKES.get(column, 'opencl')}_context"


def start_with_command(column: str, _: int) -> float:
    return wall_time([GPUMOCK, "run", "--", first_context(column)], chosen_by_user(column))


def start_on_pocl(_column: str, _: int) -> float:
    return wall_time([first_context("PoCL")], variables_for("PoCL"))


def with_baseline(column: str, size: int) -> float:
    command("findings", "run", "--json", "old.json")(column, size)
    return command("findings", "run", "--baseline", "old.json")(column, size)


def untraced_and_written(column: str, size: int) -> float:
    command("transfers", "run", "--trace", "trace.json")(column, size)
    events = Path("trace.json").read_bytes().splitlines(keepends=True)
    start = time.perf_counter()
    with open("events", "wb", buffering=0) as file:
        for event in events:
            file.write(event)
    return time.perf_counter() - start + command("transfers", "run")(column, size)


def runs_of_a_sweep(column: str, size: int) -> float:
    command("transfers", "sweep", "--json", "sweep.json")(column, size)
    runs = len(json.loads(Path("sweep.json").read_text())["sweep"])
    once = wall_time([WORK, driver_of(column), "transfers", size, "once"], variables_for(column))
    return once * (1 + runs / (os.cpu_count() or 1))


def googletest(suite: str) -> Timer:
    def timer(column: str, size: int) -> float:
        repeats = 20_000 // (size + 9) + 1
        options = [f"--gtest_filter={suite}.*", f"--gtest_repeat={repeats}"]
        program: Words = [BUILD / "bin/feature_tests", *options, driver_of(column), size]
        return wall_time(program, variables_for(column))

    return timer


def pytest(*options: str) -> Timer:
    def timer(column: str, size: int) -> float:
        variables = variables_for(column) | {
            "PYTHONPATH": str(HERE.parents[1] / "python"),
            "PYTHONDONTWRITEBYTECODE": "1",
            "WORK_LIBRARY": str(BUILD / "lib/libfeature_work.so"),
            "WORK_DRIVER": driver_of(column),
            "WORK_TESTS": str(5_000 // (size + 9) + 1),
            "WORK_SIZE": str(size),
        }
        words: Words = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *options]
        return wall_time([*words, HERE / "pytest_cases.py"], variables)

    return timer


@dataclass
class Row:
    name: str  # with {} for the size
    sizes: tuple[int, ...]
    timer: Timer
    reference_name: str
    reference: Timer
    columns: tuple[str, ...] = tuple(COLUMNS)


def rows() -> Iterator[Row]:
    fakes = tuple(FAKES)
    yield Row(
        "`gpumock run`, to the first context", (0,), start_with_command, "PoCL", start_on_pocl
    )
    for name, feature, sizes in (
        ("Create, write and release, {} times", "transfers", (1, 3000)),
        ("Load a module of {} kernels and launch one", "module", (1, 300)),
        ("Write and read an image, {} pixels square", "image", (24, 3000)),
    ):
        yield Row(name, sizes, inside(feature), "PoCL", inside(feature, on="PoCL"))
    name = "Build and run a graph of {} copies"
    yield Row(name, (5, 5000), inside("graph"), "PoCL, no graph", inside("chain", on="PoCL"), fakes)
    name = "Share {} bytes with a new process"
    yield Row(name, (4096, 10**8), inside("share_buffer"), "`mmap`", inside("share_pages"), fakes)
    name = "cuBLAS product, {} square"
    yield Row(name, (48, 900), inside("cublas_product"), "BLIS", inside("blis_product"), ("CUDA",))

    sizes, body = (1, 3000), "{} transfers"
    name = f"GoogleTest cases of {body}"
    yield Row(name, sizes, googletest("Checked"), "No fixture", googletest("Plain"))
    checked = pytest("-p", "pytest_gpumock", "-o", "usefixtures=gpumock")
    yield Row(f"pytest cases of {body}", sizes, checked, "No plugin", pytest())
    name = f"C interface, a test of {body}"
    yield Row(name, (10, 3000), inside("checked_transfers"), "No test", inside("transfers"))
    name = f"A sweep in a test of {body}"
    forks = inside("forked_transfers", on="OpenCL")  # CUDA does not survive a plain fork
    yield Row(name, (2, 3000), inside("swept_transfers"), "A fork for each run", forks, fakes)
    name = f"`gpumock sweep`, {body}"
    yield Row(name, (2, 3000), command("transfers", "sweep"), "Its runs", runs_of_a_sweep)

    printing = command("findings", "run")
    for option, timer in (
        ("--json", command("findings", "run", "--json", "report.json")),
        ("--sarif", command("findings", "run", "--sarif", "report.sarif")),
        ("--baseline", with_baseline),
    ):
        yield Row(f"`{option}`, {{}} findings", (3, 3000), timer, "Printing them", printing)
    traced = command("transfers", "run", "--trace", "trace.json")
    name = "No trace, and a `write` for each event"
    yield Row(f"`--trace`, {body}", (10, 10_000), traced, name, untraced_and_written)


def cell(row: Row, column: str, size: int) -> str:
    if column not in row.columns:
        return ""
    try:
        turns = [(row.timer(column, size), row.reference(column, size)) for _ in range(TURNS)]
    except NotInThisApi:
        return ""
    # Other work on the machine only ever adds time.
    ratio = min(own for own, _ in turns) / min(other for _, other in turns)
    return f"**{ratio:.1f}**" if ratio > TARGET else f"{ratio:.2f}"


def main() -> None:
    print(f"| | Reference | {' | '.join(COLUMNS)} |\n{'|---' * (len(COLUMNS) + 2)}|")
    for row in rows():
        for size in row.sizes if all(word in row.name for word in sys.argv[2:]) else ():
            cells = " | ".join(cell(row, column, size) for column in COLUMNS)
            print(
                f"| {row.name.format(f'{size:,}')} | {row.reference_name} | {cells} |", flush=True
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
