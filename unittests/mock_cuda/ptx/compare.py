"""Compares what kernels compute on the libcuda.so.1 that loads with a recording from a real GPU."""

import argparse
import hashlib
import math
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import forms
import random_kernels
from driver import CudaError, Driver


def digest(output):
    return hashlib.sha256(output).hexdigest()[:12]


class Instruction:
    def __init__(self, text):
        self.form = forms.Form(text)
        self.name = digest(text.encode())[:8]
        self.text = text

    def run(self, driver):
        form = self.form
        buffers = [
            form.input_bytes(),
            bytes(8 * form.threads * len(form.outputs)),
            form.scratch_bytes(),
        ]
        ptx = forms.HEADER + form.kernel("form")
        return driver.run(ptx, "form", form.threads // forms.BLOCK, forms.BLOCK, buffers)

    def answer(self, output):
        values = [value for (value,) in struct.iter_unpack("Q", output)]
        if self.form.tolerance:
            return ",".join(f"{value:x}" for value in values)
        # Which of its operands' NaNs a double gets is not settled.
        for index, kind in enumerate(self.form.outputs):
            for at in (
                range(index * self.form.threads, (index + 1) * self.form.threads)
                if kind == "f64"
                else ()
            ):
                if values[at] % 2**63 > 0x7FF << 52:
                    values[at] = 2**63 - 1
        return digest(struct.pack(f"{len(values)}Q", *values))

    def agrees(self, answer, recorded):
        if not self.form.tolerance:
            return answer == recorded
        places, _, power = self.form.tolerance.partition(",")

        def is_close(first, second):
            ours, theirs = (
                forms.as_real(self.form.outputs[0], int(bits, 16)) for bits in (first, second)
            )
            if math.isnan(ours) or math.isnan(theirs):
                return math.isnan(ours) and math.isnan(theirs)
            is_near = power and abs(ours - theirs) <= 2 ** int(power)
            return is_near or abs(int(first, 16) - int(second, 16)) <= int(places)

        return all(map(is_close, answer.split(","), recorded.split(",")))


class RandomKernel:
    def __init__(self, seed, module):
        self.name = self.text = f"random_{seed}"
        self.module = module

    def run(self, driver):
        buffers = [forms.packed_values("u64", 2, 512)[2048:], bytes(16 * 160 * 8)]
        return driver.run(
            self.module, self.name, random_kernels.BLOCKS, random_kernels.THREADS, buffers
        )

    answer = staticmethod(digest)
    agrees = staticmethod(str.__eq__)


def random_cases(driver, nvcc, seeds):
    for first in range(0, len(seeds), 100):
        some = seeds[first : first + 100]
        with tempfile.TemporaryDirectory() as folder:
            source, ptx = Path(folder, "random.cu"), Path(folder, "random.ptx")
            source.write_text(random_kernels.PRELUDE + "".join(map(random_kernels.kernel, some)))
            # With no fusing, since the driver's compiler may fuse what it likes.
            subprocess.run([nvcc, "-w", "-fmad=false", "-ptx", source, "-o", ptx], check=True)
            module = driver.make("cuModuleLoadData", ptx.read_bytes())
        yield from (RandomKernel(seed, module) for seed in some)
        driver.call("cuModuleUnload", module)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--random", type=int, metavar="COUNT", help="random kernels, not instructions"
    )
    parser.add_argument("--nvcc", default="nvcc")
    parser.add_argument("--only", default="", metavar="REGEX")
    parser.add_argument(
        "--part", default="0/1", metavar="I/N", help="every Nth case, from the Ith on"
    )
    parser.add_argument(
        "--repeat",
        type=float,
        default=0,
        metavar="SECONDS",
        help="launch each for so long, to have it optimised",
    )
    parser.add_argument("--record", action="store_true", help="print a recording, on a real GPU")
    parser.add_argument(
        "--dump", type=Path, metavar="FOLDER", help="keep each kernel's whole output"
    )
    options = parser.parse_args()
    part = slice(int(options.part.split("/")[0]), None, int(options.part.split("/")[1]))

    driver = Driver(options.repeat)
    if options.random:
        seeds = [seed for seed in range(options.random) if re.search(options.only, str(seed))]
        cases = random_cases(driver, options.nvcc, seeds[part])
    else:
        texts = [text for text in forms.all_forms() if re.search(options.only, text)]
        cases = map(Instruction, texts[part])
    recording = (
        Path(__file__).parent
        / "recordings"
        / ("random.txt" if options.random else "instructions.txt")
    )
    lines = [] if options.record else recording.read_text().splitlines()
    recorded = dict(line.split() for line in lines if not line.startswith("#"))
    if options.record:
        print("#", driver.describe())
    counts = {True: 0, False: 0}
    for case in cases:
        try:
            output = case.run(driver)
        except CudaError as error:
            print(f"{error}: {case.text}", file=sys.stderr)
            counts[False] += 1
            continue
        if options.dump:
            (options.dump / case.name).write_bytes(output)
        if options.record:
            print(case.name, case.answer(output))
            continue
        agrees = case.name in recorded and case.agrees(case.answer(output), recorded[case.name])
        counts[agrees] += 1
        if not agrees:
            print("differs:" if case.name in recorded else "not recorded:", case.text)
    driver.close()
    if not options.record:
        print(f"{counts[True]} agree, {counts[False]} do not")
    return 1 if counts[False] or not (options.record or counts[True]) else 0


if __name__ == "__main__":
    sys.exit(main())
