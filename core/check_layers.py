"""Checks that each folder includes only the layers that it stands on. `./dev lint` runs it."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROWS = [
    "support",
    "os",
    "config",
    "report",
    "ledger",
    "order",
    "sim",
    "streams",
    "calls",
    "process",
]
CORE = [f"core/{row}" for row in ROWS]
FAKES = ["mock_opencl", "mock_level_zero", "mock_cuda", "mock_hip"]
VENDOR_SIDES = [*FAKES, "engine/llvm", "engine/clang", "layer/opencl", "layer/cuda"]

# What each folder may include, besides itself.
ALLOWED = {
    **{folder: CORE[:index] for index, folder in enumerate(CORE)},
    "device_code": ["core/support"],
    "engine": [*CORE[: CORE.index("core/sim") + 1], "device_code"],
    "cuda_hip": [*CORE, "device_code"],
    "mock_opencl": [*CORE, "device_code", "engine"],
    "mock_level_zero": [*CORE, "device_code", "engine"],
    "mock_cuda": [*CORE, "device_code", "engine", "cuda_hip"],
    "mock_hip": [*CORE, "device_code", "engine", "cuda_hip"],
    # Of what a fake does, it has only the tables and the judgement of a standstill.
    "layer": [
        *(row for row in CORE if row != "core/sim"),
        "core/sim/stuck_waits.hpp",
        "cuda_hip/memory_kinds.hpp",
        "mock_cuda/driver/abi/entry_points.def",
        "mock_cuda/driver/api/errors.def",
        "mock_opencl/abi/codes.hpp",
        "mock_opencl/abi/entry_points.def",
        "mock_opencl/global_variables_api.hpp",
        "mock_opencl/mutable_dispatch_api.hpp",
    ],
}
VENDOR_HEADER = re.compile(r"CL/|level_zero/|hip/|cuda|llvm|clang")


def complaints(root: Path) -> Iterator[str]:
    for stray in sorted(set((root / "core").glob("*/*pp")) - set(sources(root, *CORE))):
        yield f"{stray.relative_to(root)}: its folder is no row of core"
    for folder, allowed in ALLOWED.items():
        for path in sources(root, folder):
            may_see_vendors = any(root / each in path.parents for each in VENDOR_SIDES)
            for number, line in enumerate(path.read_text().splitlines(), 1):
                if not (include := re.match(r'#\s*include (["<])([^">]+)', line)):
                    continue
                if include[1] == "<":
                    is_allowed = may_see_vendors or not VENDOR_HEADER.match(include[2])
                else:
                    is_allowed = any(map(Path(include[2]).is_relative_to, [folder, *allowed]))
                if not is_allowed:
                    place = f"{path.relative_to(root)}:{number}"
                    yield f"{place}: {folder} may not include {include[2]}"


def sources(root: Path, *folders: str) -> list[Path]:
    return sorted(path for folder in folders for path in (root / folder).rglob("*.[ch]pp*"))


if __name__ == "__main__":
    sys.exit("\n".join(complaints(Path(__file__).resolve().parents[1])) or None)
