"""Seeded CUDA kernels whose results are all defined: no race, no overflow of a signed number.

They have no recursion: with it, a real GPU with CUDA 13.0 faults on about one in 200.
"""

import re

from forms import numbers

BLOCKS = 2
THREADS = 80  # the last warp is partial
TYPES = {"u": "unsigned", "w": "unsigned long long", "f": "float", "d": "double"}
PRELUDE = """#include <cuda_fp16.h>
typedef unsigned long long word;
struct Pair { unsigned short low; double real; unsigned high[3]; };
__constant__ unsigned table[8] = {3, 1, 4, 1, 5, 9, 2, 6};
__device__ __noinline__ Pair stir(Pair p, unsigned* seen) {
  *seen += p.high[p.low % 3];
  return {(unsigned short)(p.high[0] >> 3), p.real * 0.75, {p.high[2], *seen, p.low}};
}
__device__ __noinline__ unsigned twist(unsigned x) { return x * 2654435761u; }
__device__ __noinline__ unsigned fold(unsigned x) { return x ^ x >> 15; }
__device__ unsigned (*mixers[2])(unsigned) = {twist, fold};
__device__ word bits(double x) { return x != x ? 1 : __double_as_longlong(x); }
"""
EXPRESSIONS = {
    "u": """(U+U) (U-U) (U*U) (U/(U|1)) (U%(U|1)) (U^U) (U&U) (U|U) (U<<U%32) (U>>U%32) (U/7)
        (unsigned)((int)U>>U%32) (unsigned)((int)U/(int)(U%99+1)) (unsigned)(signed@char)U
        (unsigned)(short)U (unsigned)max((int)U,(int)U) min(U,U) (unsigned)__popc(U)
        (unsigned)__clz(U) (unsigned)__ffs(U) __brev(U) __umulhi(U,U)
        __byte_perm(U,U,U%8*0x1111) __usad(U,U,U) __funnelshift_l(U,U,U) __vaddus4(U,U)
        __vabsdiffs2(U,U) __dp4a(U,U,U) (unsigned)W (unsigned)(W>>32) __float2uint_rn(F)
        (unsigned)__float2int_rd(F) (unsigned)__double2int_rz(D) (C?U:U) table[U%8] own[U%6]
        (unsigned)in[U%256] mixers[U%2](U)""",
    "w": """(W+W) (W-W) (W*W) (W/(W|1)) (W%1000003) (W^W) (W<<U%64) (W>>U%64) ((word)U*U)
        (word)(int)U __umul64hi(W,W) (word)((long@long)W>>U%64) (word)__double2ll_ru(D) bits(D)
        bits(F) (C?W:W)""",
    "f": """(F+F) (F-F) (F*F) (F/F) fmaf(F,F,F) sqrtf(fabsf(F)) fminf(F,F) fmaxf(F,F) floorf(F)
        rintf(F) roundf(F) (float)(U%4096) (float)(int)U (float)W (float)D __fadd_rd(F,F)
        __fmul_ru(F,F) (-F) __saturatef(F)
        __half2float(__hadd_rn(__float2half(F),__float2half_rz(F))) (C?F:F)""",
    "d": """(D+D) (D-D) (D*D) (D/D) fma(D,D,D) sqrt(fabs(D)) fmin(D,D) trunc(D) (double)F
        (double)(int)U (double)W __dadd_rz(D,D) (C?D:D)""",
    "c": "(U<U) ((int)U>=(int)U) (W>W) (F<F) !(D>=D) (U%3==0) ((U&4)!=0) (C&&C) (C||C)",
}
ANYWHERE = [
    "u# = U;",
    "u# += U;",
    "w# = W;",
    "f# = F;",
    "d# = D;",
    "own[U % 6] = U;",
    "if (C) { S S } else { S }",
    "for (unsigned n = U % 5; n > 0; --n) { S if (C) continue; S if (C) break; u# += n; }",
    "switch (U % 5) { case 0: S case 1: S break; case 3: S break; default: S }",
    "{ Pair p = stir({(unsigned short)U, D, {U, U, U}}, &own[U % 6]);"
    " u# ^= p.high[1]; d# = p.real; }",
    "atomicAdd(out + 15 * 160 + U % 4, W);",
    "atomicMax(&greatest, U);",
]
# These need every thread of the block, or of the warp.
TOGETHER = [
    "tile[t] = U; __syncthreads(); u# += tile[U % 80]; __syncthreads();",
    "u# = __shfl_sync(lanes, U, U % 16);",
    "f# = __shfl_xor_sync(lanes, F, 5);",
    "w# ^= __shfl_up_sync(lanes, W, 3, 8);",
    "u# += __syncthreads_count(C);",
    "u# ^= __match_any_sync(lanes, U % 5);",
    "{ bool c = C; unsigned m = __ballot_sync(lanes, c);"
    " if (c) u# += __shfl_sync(m, U, __ffs(m) - 1);"
    " else u# ^= __ballot_sync(lanes & ~m, C); }",
    "for (int round = 0; round < 3; ++round) { S T }",
]


class Generator:
    def __init__(self, seed):
        self.source = numbers(seed)

    def pick(self, choices):
        return choices[next(self.source) % len(choices)]

    def fill(self, template, depth):
        parts = {"#": lambda: self.pick("012"), "@": lambda: " "}
        parts["S"] = lambda: self.fill(self.pick(ANYWHERE[: None if depth > 2 else 6]), depth - 1)
        parts["T"] = lambda: self.fill(self.pick(TOGETHER[:-1]), depth - 1)
        for kind in EXPRESSIONS:
            parts[kind.upper()] = lambda kind=kind: self.expression(kind, depth - 1)
        return re.sub(r"[#@]|\b[UWFDCST]\b", lambda found: parts[found[0]](), template)

    def expression(self, kind, depth):
        if kind == "c":
            return self.fill(
                self.pick(EXPRESSIONS[kind].split()[: None if depth > 1 else -2]), depth
            )
        if depth <= 0 or next(self.source) % 5 == 0:
            return kind + self.pick("012")
        return self.fill(self.pick(EXPRESSIONS[kind].split()), depth)


def kernel(seed):
    generator = Generator(seed)
    lines = [
        f'extern "C" __global__ void random_{seed}(const word* in, word* out) {{',
        "__shared__ unsigned tile[80], greatest;",
        "const unsigned t = threadIdx.x, id = blockIdx.x * 80 + t, lanes = t < 64 ? ~0u : 0xffff;",
        "unsigned own[6] = {t, 1, 2, 3, 4, id}; greatest = 0; __syncthreads();",
    ]
    for index in range(3):
        given = f"in[(id + {50 * index}) % 256]"
        lines.append(f"word w{index} = {given}; unsigned u{index} = w{index} >> {9 * index};")
        lines.append(
            f"float f{index} = (short)u{index} / 64.f; double d{index} = (int)u{index} / 1e6;"
        )
    lines += [generator.fill(generator.pick(ANYWHERE + TOGETHER), 4) for _ in range(7)]
    results = [f"{kind}{index}" for kind in TYPES for index in range(3)]
    results = [f"bits({name})" if name[0] in "fd" else name for name in results]
    lines.append("__syncthreads();")
    for index, result in enumerate([*results, "greatest", "own[id % 6]"]):
        lines.append(f"out[{index} * 160 + id] = {result};")
    return "\n".join([*lines, "}\n"])
