"""Compares textures and surfaces on the libcuda.so.1 that loads with a real GPU's recording."""

import argparse
import re
import struct
import sys
from pathlib import Path

import texture_forms
from compare import digest
from driver import CudaError, Driver
from texture_rig import Rig

RECORDED_BYTES = 1024


def answer(form, output):
    return digest(output) if form.tolerance is None else output[:RECORDED_BYTES].hex()


def agrees(form, ours, recorded):
    if form.tolerance is None:
        return ours == recorded
    pairs = zip(
        *(struct.iter_unpack("f", bytes.fromhex(one)) for one in (ours, recorded)), strict=True
    )
    return all(abs(mine - its) <= form.tolerance * max(abs(its), 1) for (mine,), (its,) in pairs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="REGEX")
    parser.add_argument("--record", action="store_true", help="print a recording, on a real GPU")
    parser.add_argument("--dump", type=Path, metavar="FOLDER", help="keep each whole output")
    options = parser.parse_args()

    driver = Driver(0)
    rig = Rig(driver)
    recording = Path(__file__).parent / "recordings" / "textures.txt"
    lines = [] if options.record else recording.read_text().splitlines()
    recorded = dict(line.split() for line in lines if not line.startswith("#"))
    if options.record:
        print("#", driver.describe())
    counts = {True: 0, False: 0}
    for form in texture_forms.all_forms():
        if not re.search(options.only, form.name):
            continue
        key = digest(form.name.encode())[:8]
        try:
            output = rig.run(form.instruction, form.resource, *form.inputs())
        except CudaError as error:
            print(f"{error}: {form.name}", file=sys.stderr)
            counts[False] += 1
            driver.reset()
            rig = Rig(driver)
            continue
        if options.dump:
            (options.dump / key).write_bytes(output)
        if options.record:
            print(key, answer(form, output))
            continue
        is_right = key in recorded and agrees(form, answer(form, output), recorded[key])
        counts[is_right] += 1
        if not is_right:
            print("differs:" if key in recorded else "not recorded:", form.name)
    driver.close()
    if not options.record:
        print(f"{counts[True]} agree, {counts[False]} do not")
    return 1 if counts[False] or not (options.record or counts[True]) else 0


if __name__ == "__main__":
    sys.exit(main())
