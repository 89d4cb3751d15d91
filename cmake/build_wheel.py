"""Makes a wheel of a finished build. `./dev wheel` runs it, with the tools that it needs.

The wheel is the pytest plugin, with the installed tree as its data. pip puts that into the prefix
of the Python environment, so the command, the libraries and the CMake package find each other as
in any other installation. auditwheel adds the system libraries that they link.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1]
NAME = "gpumock"


def run(*words: str | Path) -> str:
    # patchelf comes from a wheel, and auditwheel looks for it on PATH.
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(words, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{' '.join(map(str, words))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def run_module(*words: str | Path) -> None:
    run(sys.executable, "-m", *words)


def only(folder: Path, pattern: str) -> Path:
    (path,) = folder.glob(pattern)
    return path


def unpack(wheel: Path) -> Path:
    run_module("wheel", "unpack", wheel, "--dest", wheel.parent)
    wheel.unlink()
    return only(wheel.parent, "*")


def build_plugin(folder: Path) -> Path:
    """Under a name of its own, or pip would skip the wheel where the bare plugin is installed."""
    project = shutil.copytree(
        SOURCE / "python", folder / "source", ignore=shutil.ignore_patterns("build", "*.egg-info")
    )
    shutil.copy(SOURCE / "LICENSE", project)
    settings = project / "pyproject.toml"
    settings.write_text(settings.read_text().replace('"pytest-gpumock"', f'"{NAME}"', 1))
    offline = ("--no-deps", "--no-index", "--no-build-isolation")
    run_module("pip", "wheel", *offline, "--wheel-dir", folder / "plugin", project)
    return only(folder / "plugin", "*.whl")


def remove_links(prefix: Path) -> dict[Path, str]:
    """A wheel can hold no link, and a copy of a library would be a second driver in the process.

    Each library moves to its soname. This returns the other names, with the soname of each.
    """
    libraries = {link: link.resolve() for link in prefix.rglob("*.so*") if link.is_symlink()}
    sonames = {
        link: run("patchelf", "--print-soname", library).strip()
        for link, library in libraries.items()
    }
    other_names = {}
    for link, library in libraries.items():
        link.unlink()
        if link.name == sonames[link]:
            library.rename(link)
        # A name to preload is of use only if it is the very file.
        elif not link.name.startswith("preload-"):
            other_names[link.relative_to(prefix)] = sonames[link]
    return other_names


def make_forwarder(path: Path, soname: str) -> None:
    """An empty library that needs the real one. To dlopen and dlsym, it is as good as a link."""
    options = "-Wl,--no-as-needed,--disable-new-dtags,-rpath,$ORIGIN"
    run(
        os.environ.get("CC", "cc"),
        "-shared",
        "-nostdlib",
        options,
        path.parent / soname,
        "-o",
        path,
    )


def binaries_without_rpath(prefix: Path, bundled: Path) -> list[Path]:
    def is_elf(path: Path) -> bool:
        with path.open("rb") as file:
            return file.read(4) == b"\x7fELF"

    own = (path for path in prefix.rglob("*") if path.is_file() and bundled not in path.parents)
    return [
        path.relative_to(prefix)
        for path in filter(is_elf, own)
        if "(RPATH)" not in run("readelf", "--dynamic", path)
    ]


def turn_rpath_into_runpath(binary: Path) -> None:
    """auditwheel writes DT_RPATH, which a real driver would inherit, and so find the fakes."""
    if folders := run("patchelf", "--print-rpath", binary).strip():
        run("patchelf", "--set-rpath", folders, binary)


def pack_uncompressed(tree: Path, wheel: Path) -> None:
    """For auditwheel, which reads the names in RECORD and computes the hashes itself."""
    names = [path.relative_to(tree) for path in sorted(tree.rglob("*")) if path.is_file()]
    only(tree, "*.dist-info/RECORD").write_text("".join(f'"{name}",,\n' for name in names))
    with zipfile.ZipFile(wheel, "w", strict_timestamps=False) as archive:
        for name in names:
            archive.write(tree / name, name)


def add_system_libraries(wheel: Path, bundled: Path, present: list[Path], output: Path) -> Path:
    """`bundled` is relative to the top of the wheel. The `present` libraries keep their names."""
    # auditwheel puts the wheel's name before this.
    options = [f"--lib-sdir={str(bundled).removeprefix(NAME)}", "--zip-compression-level=0"]
    options += [f"--exclude={library.name}" for library in present]
    run_module("auditwheel", "repair", *options, "--wheel-dir", output, wheel)
    return only(output, "*.whl")


def add_licences(build: Path, bundled: Path, folder: Path) -> None:
    """Debian's copyright file for each bundled library, with the full texts that it refers to."""
    if not shutil.which("dpkg-query"):
        print("warning: without dpkg, the bundled libraries get no licence texts", file=sys.stderr)
        return
    names = [Path(line).name for line in (build / "bundled_files.txt").read_text().splitlines()]
    hashed = (re.subn(r"-[0-9a-f]{8}(?=\.)", "", path.name) for path in bundled.iterdir())
    names += [name for name, had_hash in hashed if had_hash]
    owners = run("dpkg-query", "--search", *(f"*/{name}" for name in names))
    for package in {re.split("[:,]", line)[0] for line in owners.splitlines()}:
        text = Path("/usr/share/doc", package, "copyright").read_text()
        (folder / f"{package}.copyright").write_text(text)
        for licence in filter(Path.is_file, Path("/usr/share/common-licenses").iterdir()):
            if str(licence) in text:
                shutil.copy(licence, folder)


def build_wheel(cmake: str, build: Path, folder: Path) -> Path:
    plugin = build_plugin(folder)
    tree = unpack(plugin)
    data = Path(f"{tree.name}.data/data")
    for component in ("gpumock", "gpumock_bundled"):
        run(cmake, "--install", build, "--prefix", tree / data, "--component", component, "--strip")
    bundled = only(tree / data, "**/gpumock/bundled")
    other_names = remove_links(tree / data)
    with_runpath = binaries_without_rpath(tree / data, bundled)
    pack_uncompressed(tree, plugin)

    present = list(bundled.glob("*.so*"))
    bundled_in_wheel = bundled.relative_to(tree)
    tree = unpack(add_system_libraries(plugin, bundled_in_wheel, present, folder / "whole"))
    for binary in with_runpath:
        turn_rpath_into_runpath(tree / data / binary)
    for name, soname in other_names.items():
        make_forwarder(tree / data / name, soname)
    add_licences(build, tree / bundled_in_wheel, only(tree, "*.dist-info/licenses"))
    run_module("wheel", "pack", tree, "--dest-dir", folder)
    return only(folder, "*.whl")


def main() -> None:
    parser = argparse.ArgumentParser(description="Makes a wheel of a finished build.")
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("output", type=Path, help="the folder to put the wheel in")
    parser.add_argument("--cmake", default="cmake", help="the CMake that configured the build")
    arguments = parser.parse_args()
    arguments.output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        wheel = build_wheel(arguments.cmake, arguments.build, Path(folder).resolve())
        print(shutil.move(wheel, arguments.output / wheel.name))


if __name__ == "__main__":
    main()
