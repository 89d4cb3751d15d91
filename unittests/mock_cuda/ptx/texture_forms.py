"""The uses of textures and surfaces that textures.py compares."""

import dataclasses
import itertools
import math
import random
import re
import struct

from texture_rig import (
    AS_INTEGER,
    BORDER,
    CLAMP,
    CUBE,
    EXACT_TRILINEAR,
    F16,
    F32,
    GATHER,
    LAYERED,
    MIRROR,
    NORMALIZED,
    OPERANDS,
    S8,
    S16,
    S32,
    SEAMLESS,
    SNORM16X1,
    SRGB,
    SURFACE,
    U8,
    U16,
    U32,
    UNORM8X4,
    WRAP,
    Resource,
    words,
)

THREADS = 256
ODD_REALS = [math.nan, math.inf, -math.inf, 1e30, -1e30, 3e9, -3e9, 1e-40, -1e-40, -0.0, 70000.3]
ODD_TEXELS = [math.nan, math.inf, -math.inf, 1e-40, -1e-40, -0.0, 0.0, 3e38, 1.0, 2e-38]

# Where gpumock's arithmetic is not exactly the hardware's.
TOLERANCES = [
    ("^tex.grad", 0.04),  # the level, by up to 2/256
    ("^seamless linear", 0.02),  # the weights at a corner
    ("^srgb .* linear", 0.004),
    ("^format=16 wide 3d", 0.001),
    ("^format=32 wide 3d", 1e-6),
]


@dataclasses.dataclass
class Form:
    name: str
    instruction: str
    resource: Resource
    operands: list  # a function of the generator and the thread's number, for each of c0, c1, ...
    texels: str = "plain"

    @property
    def tolerance(self):
        """Relative to the larger of 1 and the GPU's result. With None, every bit must agree."""
        return next((most for words, most in TOLERANCES if re.search(words, self.name)), None)

    def inputs(self):
        generator, it = random.Random(self.name), self.resource
        contents = [self.contents(generator, math.prod(extent)) for extent in it.extents()]
        return contents, b"".join(
            words(one(generator, thread) for one in self.operands).ljust(4 * OPERANDS, b"\0")
            for thread in range(THREADS)
        )

    def contents(self, generator, size):
        code = {F16: "e", F32: "f"}.get(self.resource.format)
        if not code or self.texels == "bits":
            return generator.randbytes(size)
        draw = {
            "plain": lambda: generator.uniform(-2, 2),
            "wide": lambda: generator.uniform(-2, 2) * 2 ** generator.randint(-14, 14),
            "odd": lambda: generator.choice(ODD_TEXELS),
        }[self.texels]
        return b"".join(struct.pack(code, draw()) for _ in range(size // struct.calcsize(code)))


def real(low, high):
    """Many are ties of the hardware's rounding, or the edges of texels."""

    def draw(generator, _):
        steps = generator.choice([0, 0, 0, 2, 512])
        value = generator.uniform(low, high)
        return round(value * steps) / steps if steps else value

    return draw


def whole(low, high, step=1):
    return lambda generator, _: generator.randint(low, high) * step


def odd(generator, thread):
    return (
        generator.choice(ODD_REALS) if generator.random() < 0.6 else real(0, 1)(generator, thread)
    )


def bits(generator, _):
    return generator.getrandbits(32)


ALL = "{o0, o1, o2, o3}"
# The size, the flags, the coordinates in the instruction, and how many of them are not the layer.
GEOMETRIES = {
    "1d": ((13,), 0, "{c0}", 1),
    "2d": ((13, 6), 0, "{c0, c1}", 2),
    "3d": ((5, 6, 7), 0, "{c0, c1, c2, c2}", 3),
    "a1d": ((13, 0, 3), LAYERED, "{c3, c0}", 1),
    "a2d": ((13, 6, 3), LAYERED, "{c3, c0, c1, c1}", 2),
    "cube": ((8, 8, 6), CUBE, "{c0, c1, c2, c2}", 3),
    "acube": ((8, 8, 12), CUBE | LAYERED, "{c3, c0, c1, c2}", 3),
}
FLAT = ["1d", "2d", "3d", "a1d", "a2d"]
MODES = {"wrap": WRAP, "clamp": CLAMP, "mirror": MIRROR, "border": BORDER}
FORMATS = {"u8": U8, "u16": U16, "u32": U32, "s8": S8, "s16": S16, "s32": S32, "f16": F16}
FORMATS["f32"] = F32
FILTERS = {"point": False, "linear": True}


def tex(geometry, prefix="tex", types="v4.f32.f32", rest="", results=ALL):
    return f"{prefix}.{geometry}.{types} {results}, [h, {GEOMETRIES[geometry][2]}]{rest}"


def sampled(name, geometry, instruction=None, more=(), along=None, texels="plain", **settings):
    size, kind, _, _ = GEOMETRIES[geometry]
    it = Resource(**{"size": size, **settings, "kind": kind | settings.get("kind", 0)})
    scales = (1, 1, 1) if it.flags & NORMALIZED or kind & CUBE else (*it.size, 1, 1)[:3]
    spread = [real(-1, 1) if kind & CUBE else real(-1.2 * one, 2.2 * one) for one in scales]
    operands = [*([along] * 3 if along else spread), whole(-1, 3), *more]
    return Form(f"{name} {geometry}", instruction or tex(geometry), it, operands, texels)


def addressing():
    for mode, filter_, flags in itertools.product(MODES, FILTERS, (0, NORMALIZED)):
        name = f"{mode} {filter_} flags={flags}"
        how = {"address": (MODES[mode],) * 3, "linear": FILTERS[filter_], "flags": flags}
        how["border"] = (0.25, -3.0, 0.1, 7.0)
        # At a face's very edge, a rounding error decides between a texel and the border.
        for geometry in FLAT if (mode, filter_) == ("border", "point") else GEOMETRIES:
            yield sampled(name, geometry, **how)
        yield sampled(f"{name} odd", "1d", along=odd, **how)
        yield sampled(f"{name} pitched", "2d", memory="pitched", size=(14, 6), **how)
        yield sampled(
            f"{name} whole", "2d", tex("2d", types="v4.f32.s32"), (), whole(-3, 15), **how
        )
        shifted = tex("2d", rest=", {c4, c5}")
        yield sampled(f"{name} offset", "2d", shifted, [whole(-8, 7)] * 2, **how)
    mixed = {"address": (WRAP, BORDER, MIRROR), "flags": NORMALIZED, "linear": True}
    yield sampled("mixed", "3d", **mixed)
    for size in 8192, 8193, 16384, 16385, 32768, 32769, 65536, 65537:
        yield sampled(f"size={size}", "1d", size=(size,), format=U8, channels=1, **mixed)
    for geometry, size in ("2d", (3001, 3)), ("2d", (3, 20001)), ("3d", (3, 2, 9001)):
        yield sampled(f"size={size}", geometry, size=size, format=U8, channels=1, **mixed)
    for geometry in FLAT[1:]:
        yield sampled("whole", geometry, tex(geometry, types="v4.f32.s32"), along=whole(-1, 7))
    for filter_, geometry in itertools.product(FILTERS, ("cube", "acube")):
        yield sampled(f"seamless {filter_}", geometry, flags=SEAMLESS, linear=FILTERS[filter_])
    for made, used in itertools.permutations(("1d", "2d", "a2d"), 2):
        yield sampled(f"used as {used}", made, tex(used), along=real(0, 5))
    types, along = "v4.f32.s32", whole(-3, 15)
    for mode in MODES:
        how = {"memory": "linear", "address": (MODES[mode],) * 3, "border": (1.0, 2.0, 3.0, 4.0)}
        yield sampled(f"buffer {mode} {types}", "1d", tex("1d", types=types), along=along, **how)


def formats():
    inside = real(0, 6)
    for (name, code), channels in itertools.product(FORMATS.items(), (1, 2, 4)):
        how = {"format": code, "channels": channels, "address": (BORDER,) * 3, "along": real(-1, 7)}
        raw = tex("2d", types="v4.u32.f32")
        yield sampled(f"{name}x{channels} raw", "2d", raw, flags=AS_INTEGER, texels="bits", **how)
        yield sampled(f"{name}x{channels}", "2d", texels="bits", **how)
    for name, code in FORMATS.items():
        how = {"format": code, "address": (BORDER,) * 3}
        yield sampled(f"{name} real border", "1d", border=(0.3, -0.7, 1.5, 1e-3), **how)
        yield sampled(f"{name} whole border", "1d", border=(3, -7, 300, 70000), flags=1, **how)
        if name in ("u32", "s32"):
            continue
        for geometry in "1d", "2d", "3d":
            yield sampled(f"{name} linear", geometry, format=code, linear=True, along=inside)
        yield sampled(
            f"{name} blended border", "2d", border=(0.3, -0.7, 1.5, 0.1), linear=True, **how
        )
        yield sampled(f"{name} srgb", "2d", format=code, flags=SRGB)
    for geometry in "1d", "2d", "3d":
        # The hardware lets a NaN through even if its weight has been rounded to 0.
        unusual = [(F32, "odd"), (F16, "bits")] if geometry == "1d" else []
        for code, texels in (F32, "wide"), (F16, "wide"), *unusual:
            how = {"format": code, "texels": texels, "linear": True, "along": inside}
            yield sampled(f"format={code} {texels}", geometry, **how)
    for channels, filter_ in itertools.product((1, 2, 4), FILTERS):
        how = {"channels": channels, "linear": FILTERS[filter_], "along": inside}
        yield sampled(f"srgb x{channels} {filter_}", "2d", format=U8, flags=SRGB, **how)
    yield sampled("unorm8x4", "2d", format=UNORM8X4, flags=AS_INTEGER)
    yield sampled("snorm16x1", "2d", format=SNORM16X1, channels=1, linear=True)
    halves = tex("2d", types="v4.f16.f32", results="{s0, s1, s2, s3}")
    yield sampled("halves", "2d", halves + "; mov.b32 o0, {s0, s1}; mov.b32 o1, {s2, s3}")
    yield sampled("half pairs", "2d", tex("2d", types="v2.f16x2.f32", results="{o0, o1}"))
    yield sampled(
        "residency", "2d", tex("2d", results=ALL + "|resident") + "; selp.b32 o3, 1, 0, resident"
    )
    for view in 0x03, 0x0B, 0x14, 0x0D:
        yield sampled(f"view={view}", "2d", channels=1, view=(view, 0, 0, 0, 0), along=inside)


def levels():
    base = {"levels": 3, "flags": NORMALIZED | EXACT_TRILINEAR}
    for geometry, filter_, between in itertools.product(GEOMETRIES, FILTERS, FILTERS):
        how = base | {"linear": FILTERS[filter_], "linear_levels": FILTERS[between]}
        chosen = tex(geometry, "tex.level", rest=", c4")
        yield sampled(f"level {filter_} {between}", geometry, chosen, [real(-1, 3)], **how)
    base["linear_levels"] = True
    slopes = [real(-0.3, 0.3)] * 8
    for name, change in {
        "plain": {},
        "optimised": {"flags": NORMALIZED},
        "unnormalised": {"flags": EXACT_TRILINEAR},
        "bias": {"bias": 0.7},
        "clamps": {"clamps": (0.4, 1.3)},
        "anisotropy": {"anisotropy": 8, "linear": True},
        "crossed clamps": {"clamps": (1.7, 0.2), "bias": -0.4},
        "no range": {"clamps": (0, 0)},
        "view": {"view": (0x18, 1, 2, 1, 1)},
    }.items():
        for prefix, rest, more in (
            ("tex", "", []),
            ("tex.base", "", []),
            ("tex.level", ", c4", [real(-1, 3)]),
            ("tex.grad", ", {c4, c5}, {c8, c9}", slopes),
        ):
            if prefix == "tex.grad" and name in ("anisotropy", "view"):
                continue
            instruction = tex("a2d", prefix, rest=rest)
            yield sampled(f"{prefix} {name}", "a2d", instruction, more, **base | change)
    yield sampled("odd level", "2d", tex("2d", "tex.level", rest=", c4"), [odd], **base)
    yield sampled("level of plain array", "2d", tex("2d", "tex.level", rest=", c4"), [real(-1, 3)])
    for geometry, rest in ("1d", ", {c4}, {c8}"), ("3d", ", {c4, c5, c6, c6}, {c8, c9, c10, c10}"):
        yield sampled("tex.grad", geometry, tex(geometry, "tex.grad", rest=rest), slopes, **base)


def gathers():
    for component, mode, flags in itertools.product("rgba", MODES, (0, NORMALIZED)):
        how = {"address": (MODES[mode],) * 3, "flags": flags, "kind": GATHER}
        yield sampled(
            f"tld4.{component} {mode} {flags}", "2d", tex("2d", f"tld4.{component}"), **how
        )
    for geometry in "2d", "a2d", "cube", "acube":
        yield sampled("tld4 without the flag", geometry, tex(geometry, "tld4.g"))
    for name, flags in itertools.product(FORMATS, (0, AS_INTEGER)):
        how = {"format": FORMATS[name], "flags": flags, "kind": GATHER, "channels": 2}
        yield sampled(f"tld4 {name} {flags}", "2d", tex("2d", "tld4.g"), **how)
    yield sampled("tld4 absent", "2d", tex("2d", "tld4.a"), kind=GATHER, channels=1)
    shifted = tex("2d", "tld4.r", rest=", {c4, c5}")
    yield sampled("tld4 offset", "2d", shifted, [whole(-8, 7)] * 2, kind=GATHER)


def queries():
    def asking(prefix, names, rest=""):
        return "; ".join(f"{prefix}.{one}.b32 o{at}, [h]{rest}" for at, one in enumerate(names))

    sizes = "width", "height", "depth"
    for geometry in GEOMETRIES:
        yield sampled("txq", geometry, asking("txq", sizes))
        yield sampled("txq levels", geometry, asking("txq", sizes), levels=3)
        by_level = asking("txq.level", sizes, ", c4")
        yield sampled("txq.level", geometry, by_level, [whole(0, 3)], levels=3)
        yield sampled("suq", geometry, asking("suq", sizes), kind=SURFACE)
    yield sampled("txq buffer", "1d", asking("txq", sizes), memory="linear")


def surfaces():
    """Each thread that writes has a place of its own, or writes what all the others do."""

    def on(name, geometry, instruction, step, values=(), **how):
        along = [whole(-2, 300 // step, step), whole(-1, 7), whole(-1, 7), whole(-1, 3)]
        form = sampled(name, geometry, instruction, kind=SURFACE, texels="bits", **how)
        form.operands = along + list(values)
        return form

    same = [lambda *_, at=at: 0x81828384 + 0x10101010 * at for at in range(4)]
    for geometry, mode in itertools.product(FLAT, ("clamp", "zero")):
        place = f"[h, {GEOMETRIES[geometry][2]}]"
        yield on(f"suld {mode}", geometry, f"suld.b.{geometry}.b32.{mode} {{o0}}, {place}", 4)
        yield on(f"sust {mode}", geometry, f"sust.b.{geometry}.b32.{mode} {place}, {{c4}}", 4, same)
    yield on("suld", "cube", "suld.b.a2d.b32.zero {o0}, [h, {c2, c0, c1, c1}]", 4)
    place = "[h, {c0, c1}]"
    narrow = "cvt.u16.u32 s0, c4; cvt.u16.u32 s1, c5; mov.b64 wide0, {c4, c5}; "
    for (types, size, results, values, after), mode, element in itertools.product(
        [
            ("b8", 1, "{s0}", "{s0}", "cvt.u32.u16 o0, s0"),
            ("b16", 2, "{s0}", "{s0}", "cvt.u32.u16 o0, s0"),
            ("v2.b8", 2, "{s0, s1}", "{s0, s1}", "mov.b32 o0, {s0, s1}"),
            ("v4.b16", 8, "{s0, s1, s2, s3}", "{s0, s1, s1, s0}", "mov.b32 o0, {s0, s3}"),
            ("b64", 8, "{wide0}", "{wide0}", "mov.b64 {o0, o1}, wide0"),
            ("v4.b32", 16, ALL, "{c4, c5, c6, c7}", "mov.b32 n, 0"),
        ],
        ("clamp", "zero"),
        ({"channels": 4}, {"channels": 1, "format": U8, "size": (45, 6)}),
    ):
        name = f"{types} {mode} x{element['channels']}"
        load = f"suld.b.2d.{types}.{mode} {results}, {place}; {after}"
        yield on(f"suld {name}", "2d", load, size, **element)
        store = f"{narrow}sust.b.2d.{types}.{mode} {place}, {values}"
        yield on(f"sust {name}", "2d", store, size, same, **element)
    for operation, mode in itertools.product(
        ("add.u32", "add.s32", "min.u32", "min.s32", "max.s32", "and.b32", "or.b32", "add.u64"),
        ("clamp", "zero"),
    ):
        verb, kind = operation.split(".")
        value, size = ("wide0", 8) if kind == "u64" else ("c4", 4)
        reduction = f"{narrow}sured.b.{verb}.2d.{kind}.{mode} {place}, {value}"
        yield on(f"sured {operation} {mode}", "2d", reduction, size, [bits] * 2)
    reals = [lambda *_, value=value: value for value in (0.3, -0.7, 300.5, 70000)]
    for name, code in (FORMATS | {"unorm8": UNORM8X4}).items():
        store = f"sust.p.2d.v4.b32.zero {place}, {{c4, c5, c6, c7}}"
        yield on(f"sust.p {name}", "2d", store, 1, reals, format=code, size=(200, 6))
    store = f"sust.p.2d.b32.zero {place}, {{c7}}"
    yield on("sust.p one of four", "2d", store, 1, reals, size=(200, 6))
    for name in "u32", "s32":
        reduction = f"sured.p.min.2d.b32.zero {place}, c4"
        how = {"format": FORMATS[name], "channels": 1, "size": (200, 6)}
        yield on(f"sured.p {name}", "2d", reduction, 1, [bits], **how)


def all_forms():
    return [*addressing(), *formats(), *levels(), *gathers(), *queries(), *surfaces()]
