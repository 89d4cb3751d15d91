#!/usr/bin/env python3
"""Writes coverage.md from the fakes' entry-point tables. It reads text, and needs no build."""

import argparse
import re
import sys
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs/coverage.md"
SMALLEST_FAMILY = 6
WIDTH = 110

# What each macro of a table says of its function. None is a row that adds no function: a twin, an
# earlier version, or a call that only generated code makes.
MACROS = {
    "MODELLED": "yes",
    "FORWARDED": "yes",
    "LOADER": "yes",
    "NOT_MODELLED": "no",
    "ALIAS": None,
    "HELPER": None,
}


@dataclass(frozen=True)
class Gap:
    """Something that a function with a body refuses as `unsupported-call`."""

    message: str  # how the text that the source gives to core::unsupported() begins
    functions: str
    is_whole: bool = False  # the function can do nothing else
    wording: str = ""  # for the page, where the message does not stand alone


@dataclass(frozen=True)
class Api:
    title: str
    folder: str
    page: str
    note: str
    gaps: tuple[Gap, ...]
    has_versions: bool = False  # f_v2 is the same function as f
    callee: "Api | None" = None  # its FORWARDED functions share this API's gaps


NODE_TYPES = "external-semaphore nodes"

OPENCL = Api(
    "OpenCL",
    "mock_opencl",
    "opencl.md",
    "What is left out is optional in OpenCL 3.0. The device does not advertise it, and a call gets "
    "the specification's code for that.",
    (
        Gap("built-in kernels", "clCreateProgramWithBuiltInKernels", is_whole=True),
        Gap(
            "device-side queues",
            "clCreateCommandQueueWithProperties clCreateCommandQueueWithPropertiesKHR",
        ),
    ),
)
CUDA = Api(
    "CUDA driver",
    "mock_cuda/driver",
    "cuda.md",
    "Every symbol of NVIDIA's link stub is exported. A name stands for all its versions (`_v2`) "
    "and its per-thread twins (`_ptsz`, `_ptds`), except that the 32-bit versions from before "
    "CUDA 3.2 are not modelled: by `dlsym` or ctypes, ask for `cuMemAlloc_v2`, not `cuMemAlloc`.",
    (
        Gap("NVIDIA's private tables", "cuGetExportTable", is_whole=True),
        Gap("CUDA in graphics", "cuCtxCreate"),
        Gap(NODE_TYPES, "cuGraphAddNode cuGraphExecNodeSetParams cuGraphNodeSetParams"),
        Gap("sparse arrays and deferred mapping", "cuArray3DCreate cuMipmappedArrayCreate"),
        Gap("peer-to-peer tokens", "cuPointerGetAttribute cuPointerGetAttributes"),
        Gap(
            "the default pools of host and managed memory",
            "cuMemGetDefaultMemPool cuMemGetMemPool cuMemSetMemPool",
        ),
    ),
    has_versions=True,
)
CUDART = Api(
    "CUDA runtime",
    "mock_cuda/runtime",
    "cudart.md",
    "Every symbol of NVIDIA's library is exported. A name stands for its per-thread twin too. The "
    "calls that nvcc generates for `<<<>>>` and for variables are modelled, and not listed.",
    (
        Gap(NODE_TYPES, "cudaGraphAddNode cudaGraphExecNodeSetParams cudaGraphNodeSetParams"),
        Gap(
            "block-compressed, packed and video formats",
            "cudaMalloc3DArray cudaMallocArray cudaMallocMipmappedArray",
        ),
    ),
    callee=CUDA,
)
LEVEL_ZERO = Api(
    "Level Zero",
    "mock_level_zero",
    "level-zero.md",
    "These are the slots of the driver's tables up to API 1.18, and the functions that are found "
    "by name. The Sysman (`zes`) functions tell of the "
    "device, its memory and the processes that use it.",
    (
        Gap("counters in the application's memory", "zeEventCounterBasedCreate"),
        Gap(
            "extensions of this command",
            "zeCommandListAppendHostFunction zeCommandListAppendLaunchKernelWithArguments "
            "zeCommandListAppendMemoryCopyWithParameters "
            "zeCommandListAppendMemoryFillWithParameters "
            "zeCommandListImmediateAppendCommandListsWithParameters",
            wording="any `pNext`",
        ),
        Gap("external memory", "zeMemAllocHost", wording="mapping the program's own memory"),
        Gap("pipes", "zeKernelSetArgumentValue"),
        Gap(
            "kernels on images with",
            "zeKernelSetArgumentValue",
            wording="kernels on images of a format that the engine does not sample",
        ),
        Gap("video and three-channel images", "zeImageCreate"),
        Gap("bindless images", "zeImageCreate"),
        Gap("mipmaps", "zeImageCreate"),
    ),
)
HIP = Api(
    "HIP",
    "mock_hip",
    "hip.md",
    "These are the exports of HIP 5.2 and of ROCm 6.3. A name stands for its per-thread twin "
    "(`_spt`) too.",
    (
        Gap("an archive of bundled bitcode", "hiprtcLinkAddData hiprtcLinkAddFile"),
        Gap("hipExtAnyOrderLaunch", "hipExtLaunchKernel hipExtModuleLaunchKernel"),
    ),
)
APIS = (OPENCL, CUDA, CUDART, LEVEL_ZERO, HIP)

# Why a function is refused. Each has the first reason whose pattern is found in its name.
REASONS = {
    "Graphics and video interop: there is no such API to share with": (
        "E?GL|D3D1|DX9|VDPAU|Graphics"
    ),
    "Memory and semaphores of other drivers, such as Vulkan's or a network card's": (
        "External(Memory|Semaphore)|NvSci|GPUDirectRDMA|HandleForAddressRange"
    ),
    "Ray tracing": "RTAS",
    "Hardware counters, tracing and debugging of the device": (
        "^zet|Profiler|Coredump|Logs|(Activity|Api|Tracer)Callback|amd_dbgapi|hipApiName|CmdName"
        "|KernelNameRef"
    ),
    "Managing the hardware: power, clocks, firmware, errors and checkpoints": (
        "^zes|Checkpoint|AsyncNotification"
    ),
    "Dividing up a GPU's processors or caches": (
        "Green|DevResource|DevSmResource|ExecAffinity|ReserveCache|CacheAdvice|SubDevicesEXT"
        "|DeviceEXT"
    ),
    "The links between GPUs, and what only they can do": "Fabric|Multicast|AtomicCapabilities",
    "Texture references, which texture objects have replaced": (
        "TexRef|SurfRef|indTexture|TextureReference|TextureAlignment|Register(Surface|Texture)"
    ),
    "Other calls that their vendor has deprecated, or refuses too": (
        "MultiDevice|ConfigureCall|SetupArgument|LaunchByPtr|GGLImpl|^hipCtx|SetValidDevices"
        "|SetCommandQueueProperty"
    ),
    "Hardware that the engine lacks: tensor maps, cluster placing, decompression, sparse arrays": (
        "TensorMap|Occupancy.*Cluster|Decompress|MapArrayAsync"
    ),
    "What is optional in OpenCL 3.0 and not advertised": (
        "Pipe|DeviceCommandQueue|BuiltInKernels|ProgramReleaseCallback"
    ),
    "Machine code, and addresses inside it or inside the driver": (
        "FunctionPointer|UnifiedFunction|UnifiedTable|KernelGetBinary|AllocationPropertiesExp"
        "|DeviceOffset|GetDeviceAddress|CompilerInfo|RuntimeRequirements"
    ),
    "Private to the vendor's own runtime or compiler": (
        "ExportTable|^__(cuda|gnu|hip)|^cuMemGetAttribute$"
    ),
    "Level Zero's newest additions, which neither DPC++ nor Unified Runtime needs": (
        "WithParameters|SetPriority|CopyOffload|CounterBased|(Pause|Resume)Capture"
    ),
}

INTRODUCTION = """\
<!-- Written by generate_coverage.py from the fakes' entry_points.def. Do not edit. -->
# API coverage

Every function that the fakes have. Each line below starts with the answer for all its names, so
`grep -w cuMemMap docs/coverage.md` tells. [Limits](limits.md#features-that-are-not-modelled) has
the same by feature.

| Answer | Meaning |
|---|---|
| `yes` | Modelled |
| `part` | Modelled, but for the cases in that API's table |
| `no` | Not modelled |

What is not modelled can still be called. It returns the API's "not supported" code, and raises the
warning [`unsupported-call`](rules.md#unsupported-call).
"""


def rows(api: Api) -> Iterator[tuple[str, list[str]]]:
    table = next((ROOT / api.folder).rglob("entry_points.def")).read_text()
    for macro, arguments in re.findall(r"^(\w+)\((.*?)\)$", table, re.M | re.S):
        if macro not in MACROS:
            sys.exit(f"{api.folder}/entry_points.def has {macro}: add it to MACROS in {__file__}")
        yield macro, [argument.strip() for argument in arguments.split(",")]


def plain_name(api: Api, symbol: str) -> str:
    """Without C++'s mangling, and without what marks a twin or a version."""
    if symbol.startswith("_Z"):
        names, rest = [], symbol.removeprefix("_Z").removeprefix("N")
        while length := re.match(r"\d+", rest):
            end = length.end() + int(length[0])
            names.append(rest[length.end() : end])
            rest = rest[end:]
        return "::".join(names)
    return re.sub(r"_v\d$" if api.has_versions else r"_spt$", "", symbol)


def gaps_of(api: Api) -> list[Gap]:
    gaps = list(api.gaps)
    forwarded = [
        (row[0], row[1].removeprefix("Driver::"))
        for macro, row in rows(api)
        if macro == "FORWARDED"
    ]
    for gap in api.callee.gaps if api.callee else ():
        if callers := [name for name, callee in forwarded if callee in gap.functions.split()]:
            gaps.append(Gap(gap.message, " ".join(sorted(callers)), gap.is_whole, gap.wording))
    return gaps


def refusals(api: Api) -> set[str]:
    """The messages of core::unsupported() in the fake's sources."""
    inner = [ROOT / other.folder for other in APIS if other.callee is api]
    return {
        message
        for path in (ROOT / api.folder).rglob("*.[ch]pp")
        if not any(path.is_relative_to(folder) for folder in inner)
        for message in re.findall(r'\bunsupported\([^;"]*"([^"]*)"', path.read_text())
    }


def check_gaps(api: Api) -> None:
    own = refusals(api)
    for message in own:
        if not any(message.startswith(gap.message) for gap in api.gaps):
            sys.exit(f'{api.folder} refuses "{message}": add a Gap for it to {__file__}')
    reachable = own | refusals(api.callee) if api.callee else own
    for gap in api.gaps:
        if not any(message.startswith(gap.message) for message in reachable):
            sys.exit(f'{api.folder} does not refuse "{gap.message}": remove it from {__file__}')


def answers_of(api: Api) -> dict[str, str]:
    answers: dict[str, str] = {}
    for macro, row in rows(api):
        name = plain_name(api, row[0])
        if (answer := MACROS[macro]) and answers.get(name) != "yes":
            answers[name] = answer
    for gap in gaps_of(api):
        for name in gap.functions.split():
            if answers.get(name, "no") == "no":
                sys.exit(f"{name} is not modelled at all: remove it from its Gap in {__file__}")
            answers[name] = "no" if gap.is_whole else "part"
    return answers


def families(names: list[str]) -> list[list[str]]:
    """Grouped by prefix and first word, as cuStream*. The small groups come last, as one."""
    groups = defaultdict(list)
    for name in sorted(names):
        start = re.match(r"zes|zet|hiprtc|[a-z]+[A-Z]+[a-z]*?(?=[A-Z\d_]|$)", name)
        groups[start[0] if start else name].append(name)
    large = [group for group in groups.values() if len(group) >= SMALLEST_FAMILY]
    rest = [name for group in groups.values() if len(group) < SMALLEST_FAMILY for name in group]
    return [*large, sorted(rest)]


def listing(answers: dict[str, str]) -> str:
    paragraphs = []
    for family in families(list(answers)):
        lines = []
        for answer in ("yes", "part", "no"):
            names = " ".join(name for name in family if answers[name] == answer)
            lines += [f"{answer:<5}{line}" for line in textwrap.wrap(names, WIDTH)]
        paragraphs.append("\n".join(lines))
    return "```\n" + "\n\n".join(paragraphs) + "\n```"


def reasons_table(api: Api) -> str:
    refused: defaultdict[str, list[str]] = defaultdict(list)
    for name in sorted(name for name, answer in answers_of(api).items() if answer == "no"):
        reason = next((why for why, pattern in REASONS.items() if re.search(pattern, name)), None)
        if not reason:
            sys.exit(f"{name} is refused for no stated reason: add one to REASONS in {__file__}")
        refused[reason].append(name)
    table = ["| Why a function is `no` | Functions | Such as |", "|---|---|---|"]
    for reason, names in sorted(refused.items(), key=lambda item: -len(item[1])):
        examples = ", ".join(f"`{name}`" for name in dict.fromkeys((names[0], names[-1])))
        table.append(f"| {reason} | {len(names)} | {examples} |")
    return "\n".join(table)


def section(api: Api) -> str:
    introduction = textwrap.fill(f"[The fake]({api.page}) has a page of its own. {api.note}", WIDTH)
    table = ["| Not modelled | In |", "|---|---|"]
    for gap in gaps_of(api):
        if not gap.is_whole:
            names = ", ".join(f"`{name}`" for name in gap.functions.split())
            table.append(f"| {gap.wording or gap.message} | {names} |")
    parts = (introduction, "\n".join(table), reasons_table(api), listing(answers_of(api)))
    return "\n\n".join((f"## {api.title}", *parts))


def page() -> str:
    totals = ["| API | `yes` | `part` | `no` |", "|---|---|---|---|"]
    for api in APIS:
        check_gaps(api)
        count = Counter(answers_of(api).values())
        link = f"[{api.title}](#{api.title.lower().replace(' ', '-')})"
        totals.append(f"| {link} | {count['yes']} | {count['part']} | {count['no']} |")
    return "\n\n".join((INTRODUCTION.strip(), "\n".join(totals), *map(section, APIS))) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="only fail if the page is stale")
    if not parser.parse_args().check:
        PAGE.write_text(page())
    elif not PAGE.exists() or PAGE.read_text() != page():
        sys.exit("docs/coverage.md is stale: run python3 docs/generate_coverage.py")


if __name__ == "__main__":
    main()
