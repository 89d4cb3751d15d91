"""Makes a kernel and its inputs of each form in instructions.txt."""

import functools
import math
import re
import struct
from pathlib import Path

BLOCK = 128
SCRATCH = 64  # bytes for each thread in each state space
# The bits of the exponent and of the fraction.
REALS = {"f16": (5, 10), "bf16": (8, 7), "f32": (8, 23), "f64": (11, 52), "angle": (8, 23)}
ALTERNATIVES = re.compile(r"<(?:(\w+)=)?([^<>]+)>")
OPERAND = re.compile(r"([$=])([a-z]\w*)")


def expand(line, sets):
    found = ALTERNATIVES.search(line)
    if not found:
        yield line
        return
    name, words = found[1], found[2].split()
    if words[0] in sets and len(words) == 1:
        name, words = words[0], sets[words[0]]
    for word in words:
        word = "" if word == "-" else word
        chosen = line[: found.start()] + word + line[found.end() :]
        yield from expand(chosen.replace(f"<{name}>", word), sets)


def all_forms():
    sets = {}
    for line in (Path(__file__).parent / "instructions.txt").read_text().splitlines():
        if found := re.fullmatch(r"(\w+) = (.*)", line):
            sets[found[1]] = found[2].split()
        elif line and not line.startswith("#"):
            yield from dict.fromkeys(expand(line, sets))


def bits_of(kind):
    if kind.endswith("x2") or kind in ("count", "byte", "angle", "pred"):
        return 32
    return max(16, int(re.search(r"\d+", kind)[0]))


def numbers(seed):
    """SplitMix64, which no version of Python can change."""
    while True:
        seed = (seed + 0x9E3779B97F4A7C15) % 2**64
        mixed = (seed ^ seed >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB % 2**64
        yield mixed ^ mixed >> 31


def real_edges(kind):
    """32 of them."""
    exponent, fraction = REALS[kind]
    unit = 1 << fraction
    one = (2 ** (exponent - 1) - 1) * unit
    infinity = (2**exponent - 1) * unit
    both_signs = [0, 1, unit - 1, unit, one, one - 1, one + unit // 2, infinity - 1, infinity]
    both_signs += [one - unit, one + unit + unit // 4, one + 15 * unit - 1]
    sign = unit << exponent
    rest = [one + 1, unit + 1, one - (fraction + 1) * unit, infinity - 2 * unit + 1]
    rest += [one + 8 * unit, min(one + 31 * unit, infinity - unit)]
    rest += [infinity + 1, sign + infinity + unit // 2 + 5]
    return both_signs + [sign + value for value in both_signs] + rest


def edges(kind):
    if kind in ("count", "byte"):
        large = [256, 257, 288, 2**31, 2**32 - 1] if kind == "count" else [9, 23, 24, 129, 254]
        small = [0, 1, 2, 3, 4, 5, 7, 8, 15, 16, 17, 24, 30, 31, 32, 33, 34, 40, 48, 62, 63, 64, 65]
        return [*small, 96, 127, 128, 255, *large]
    if kind in REALS:
        return real_edges(kind)
    bits = bits_of(kind)
    powers = [2**power for power in (7, 8, 15, 16, 23, 31, 32, bits - 1)]
    values = [
        0,
        1,
        2,
        3,
        -1,
        -2,
        -128,
        -32768,
        2**24 + 1,
        2**53 + 1,
        2**62 + 2**38 + 1,
        -(2**24) - 3,
    ]
    values += [0x5555555555555555, 0x0123456789ABCDEF, 2 ** (bits - 1) + 1, 2049]
    return [value % 2**bits for value in values + powers + [power - 1 for power in powers]]


def drawn(kind, number, is_moderate):
    if kind in ("count", "byte"):
        return number % 72
    if kind not in REALS:
        return number % 2 ** bits_of(kind) >> (number >> 58) % bits_of(kind) * is_moderate
    exponent, fraction = REALS[kind]
    value = number % 2 ** (1 + exponent + fraction)
    if not is_moderate:
        return value
    field = 2 ** (exponent - 1) - 4 + number % 1009 % 7
    # Some have few bits, so that there are ties and exact results.
    cut = number % 1013 % fraction if number % 3 == 0 else 0
    return (value & ~((2**exponent - 1) << fraction) | field << fraction) >> cut << cut


@functools.cache
def values_of(kind, position, threads):
    """Half of the threads get edge values: all pairs of the first two inputs, if there are
    enough. A quarter get moderate values, and the rest any bits."""
    if kind.endswith("x2"):
        halves = (values_of(kind[:-2], position + offset, threads) for offset in (0, 50))
        return [low | high << 16 for low, high in zip(*halves, strict=True)]
    source = numbers(position)
    if kind == "pred":
        # Some warps agree.
        return [[next(source) % 2, 0, 1][thread // 32 % 4 % 3] for thread in range(threads)]
    known = edges(kind)
    if kind == "angle":
        known = [value for value in known if not 4 < abs(as_real("f32", value)) < math.inf]
    values = []
    for thread in range(threads):
        number = next(source)
        if thread < threads // 2:
            ordered = [thread, thread // 32 if threads >= 2048 else number]
            values.append(known[(ordered[position] if position < 2 else number) % len(known)])
        elif kind == "angle":
            values.append(int.from_bytes(struct.pack("f", number % 6283 / 1000 - 3.14), "little"))
        else:
            values.append(drawn(kind, number, thread < threads * 3 // 4))
    return values


@functools.cache
def packed_values(kind, position, threads):
    return struct.pack(f"{threads}Q", *values_of(kind, position, threads))


@functools.cache
def scratch_of(kind, threads):
    letter, size = ("Q", 8) if bits_of(kind) == 64 else ("I", 4)
    values = values_of(kind, 99, threads * SCRATCH // size)
    return struct.pack(f"{len(values)}{letter}", *values)


def as_real(kind, bits):
    letter, size = {"f16": ("e", 2), "f64": ("d", 8)}.get(kind, ("f", 4))
    return struct.unpack(letter, (bits << 16 if kind == "bf16" else bits).to_bytes(size, "little"))[
        0
    ]


class Form:
    def __init__(self, text):
        self.text = text
        self.tolerance, self.scratch_kind, body = re.match(
            r"(?:~(\S+) )?(?:@(\w+) )?(.*)", text
        ).groups()
        self.threads = BLOCK if self.tolerance else 2048
        self.inputs, self.outputs = [], []
        body = re.sub(r"([$=]?\w+)\*(\d+)", lambda m: ", ".join([m[1]] * int(m[2])), body)
        body = re.sub(
            r"(\w)(\d+)\.\.(\d+)",
            lambda m: ", ".join(f"{m[1]}{n}" for n in range(int(m[2]), int(m[3]) + 1)),
            body,
        )
        self.body = OPERAND.sub(self.name_operand, body)

    def name_operand(self, found):
        kinds, stem = (self.inputs, "in") if found[1] == "$" else (self.outputs, "out")
        kinds.append(found[2])
        return f"{stem}{len(kinds) - 1}"

    def input_bytes(self):
        return b"".join(
            packed_values(kind, at, self.threads) for at, kind in enumerate(self.inputs)
        )

    def scratch_bytes(self):
        return scratch_of(self.scratch_kind or "b32", self.threads)

    def kernel(self, name):
        before, after = [], []
        for stem, kinds in (("in", self.inputs), ("out", self.outputs)):
            for index, kind in enumerate(kinds):
                register, place = f"{stem}{index}", f"[{stem}_at+{8 * self.threads * index}]"
                bits = "pred" if kind == "pred" else f"b{bits_of(kind)}"
                before.append(f".reg .{bits} {register};")
                if stem == "in" and kind == "pred":
                    before.append(f"ld.global.b32 word, {place}; setp.ne.b32 {register}, word, 0;")
                elif stem == "in":
                    before.append(f"ld.global.{bits} {register}, {place};")
                else:
                    before.append(f"mov.{bits} {register}, 0;")
                    after.append(
                        f"selp.b32 word, 1, 0, {register}; st.global.b32 {place}, word;"
                        if kind == "pred"
                        else f"st.global.{bits} {place}, {register};"
                    )
        places = [line for key, line in PLACES.items() if re.search(key, self.body)]
        return "\n".join([HEAD.format(name=name), *places, *before, self.body + ";", *after, "}\n"])


HEADER = ".version 8.6\n.target sm_90\n.address_size 64\n"
HEAD = """.visible .entry {name}(.param .u64 inputs, .param .u64 outputs, .param .u64 scratch) {{
.reg .b32 t<24>, word, thread, zero; .reg .b64 u<4>, in_at, out_at; .reg .b128 q<3>; .reg .pred p0;
mov.b32 zero, 0; mov.u32 thread, %tid.x; mov.u32 word, %ctaid.x; mad.lo.u32 word, word, 128, thread;
ld.param.u64 in_at, [inputs]; cvta.to.global.u64 in_at, in_at; mad.wide.u32 in_at, word, 8, in_at;
ld.param.u64 out_at, [outputs]; mad.wide.u32 out_at, word, 8, out_at;"""
PLACES = {
    "global_": """.reg .b64 global_at, global_warp; ld.param.u64 global_at, [scratch];
and.b32 t0, word, ~31; mad.wide.u32 global_warp, t0, 64, global_at;
mad.wide.u32 global_at, word, 64, global_at;""",
    "shared_": """.shared .align 128 .b8 block[8192]; .reg .b64 shared_at, shared_warp, shared_half;
mov.u64 shared_at, block; and.b32 t0, thread, ~31; mad.wide.u32 shared_warp, t0, 64, shared_at;
mad.wide.u32 shared_at, thread, 64, shared_at;
and.b32 t0, thread, 31; mad.wide.u32 shared_half, t0, 32, shared_warp;""",
    "local_": ".local .align 16 .b8 own[64]; .reg .b64 local_at; mov.u64 local_at, own;",
}
