"""Runs one instruction on a texture or a surface, with many sets of operands."""

import ctypes
import dataclasses
import struct

U8, U16, U32, S8, S16, S32, F16, F32 = 1, 2, 3, 8, 9, 10, 0x10, 0x20
UNORM8X4, SNORM16X1 = 0xC2, 0xC9
CHANNEL_BYTES = {U8: 1, U16: 2, U32: 4, S8: 1, S16: 2, S32: 4, F16: 2, F32: 4}
CHANNEL_BYTES |= {UNORM8X4: 1, SNORM16X1: 2}
LAYERED, SURFACE, CUBE, GATHER = 1, 2, 4, 8
WRAP, CLAMP, MIRROR, BORDER = range(4)
AS_INTEGER, NORMALIZED, SRGB, EXACT_TRILINEAR, SEAMLESS = 1, 2, 0x10, 0x20, 0x40
OPERANDS = 12
HOST, ARRAY = 1, 3

KERNEL = """.version 8.0
.target sm_90
.address_size 64
.entry use(.param .u64 object, .param .u64 inputs, .param .u64 outputs) {
  .reg .b64 h, p, q, wide<2>; .reg .b32 c<12>, o<4>, id, n; .reg .b16 s<4>; .reg .pred resident;
  ld.param.u64 h, [object]; ld.param.u64 p, [inputs]; ld.param.u64 q, [outputs];
  mov.u32 id, %ctaid.x; mov.u32 n, %tid.x; mad.lo.u32 id, id, 32, n;
  mad.wide.u32 p, id, 48, p; mad.wide.u32 q, id, 16, q;
  ld.global.v4.b32 {c0, c1, c2, c3}, [p]; ld.global.v4.b32 {c4, c5, c6, c7}, [p + 16];
  ld.global.v4.b32 {c8, c9, c10, c11}, [p + 32];
  mov.b32 o0, 0; mov.b32 o1, 0; mov.b32 o2, 0; mov.b32 o3, 0;
  INSTRUCTION;
  st.global.v4.b32 [q], {o0, o1, o2, o3};
}"""


@dataclasses.dataclass
class Resource:
    size: tuple
    kind: int = 0  # the array's flags
    format: int = F32
    channels: int = 4
    levels: int = 0  # 0 unless it is mipmapped
    memory: str = ""  # "linear" or "pitched", if it is no array
    address: tuple = (CLAMP,) * 3
    linear: bool = False
    flags: int = 0
    linear_levels: bool = False
    bias: float = 0
    clamps: tuple = (0, 20)
    anisotropy: int = 0
    border: tuple = (0, 0, 0, 0)  # reals, or integers that are taken as bits
    view: tuple = ()  # format, first and last level, first and last layer

    def extents(self):
        """Of each level: the bytes of a row, the rows and the slices."""
        width, height, depth = (*self.size, 0, 0)[:3]
        element = CHANNEL_BYTES[self.format] * self.channels
        return [
            (
                max(width >> level, 1) * element,
                max(height >> level, 1),
                max(depth if self.kind & (LAYERED | CUBE) else depth >> level, 1),
            )
            for level in range(max(self.levels, 1))
        ]


def words(values):
    return b"".join(
        struct.pack("f", one) if isinstance(one, float) else struct.pack("I", one & 0xFFFFFFFF)
        for one in values
    )


class Rig:
    def __init__(self, driver):
        self.driver = driver
        self.kernels = {}

    def kernel_for(self, instruction):
        if instruction not in self.kernels:
            text = KERNEL.replace("INSTRUCTION", instruction)
            module = self.driver.make("cuModuleLoadData", text.encode())
            self.kernels[instruction] = self.driver.make("cuModuleGetFunction", module, b"use")
        return self.kernels[instruction]

    def upload(self, contents):
        memory = self.driver.make("cuMemAlloc_v2", ctypes.c_size_t(len(contents)))
        self.driver.call("cuMemcpyHtoD_v2", memory, contents, ctypes.c_size_t(len(contents)))
        return memory

    def copy(self, array, buffer, extent, is_upload):
        def side(kind, host, handle):
            return struct.pack("11Q", 0, 0, 0, 0, kind, host, 0, handle, 0, *extent[:2])

        sides = side(HOST, ctypes.addressof(buffer), 0), side(ARRAY, 0, array.value)
        both = b"".join(sides if is_upload else reversed(sides))
        self.driver.call("cuMemcpy3D_v2", both + struct.pack("3Q", *extent))

    def make_resource(self, it, contents):
        """Returns its CUDA_RESOURCE_DESC, the call that ends it, and its first level."""
        make, size = self.driver.make, (*it.size, 0, 0)[:3]
        if it.memory:
            memory, (row, rows, _) = self.upload(contents[0]), it.extents()[0]
            kind, sizes = (2, (row, 0, 0)) if it.memory == "linear" else (3, (size[0], rows, row))
            described = struct.pack("2Q2I3Q", kind, memory.value, it.format, it.channels, *sizes)
            return described, ("cuMemFree_v2", memory), None
        shape = struct.pack("3Q4I", *size, it.format, it.channels, it.kind, 0)
        if it.levels:
            handle = make("cuMipmappedArrayCreate", shape, it.levels)
            arrays = [make("cuMipmappedArrayGetLevel", handle, at) for at in range(it.levels)]
        else:
            arrays = [handle := make("cuArray3DCreate_v2", shape)]
        for array, data, extent in zip(arrays, contents, it.extents(), strict=True):
            self.copy(array, ctypes.create_string_buffer(data), extent, True)
        ender = "cuMipmappedArrayDestroy" if it.levels else "cuArrayDestroy"
        return struct.pack("2Q", bool(it.levels), handle.value), (ender, handle), arrays[0]

    def make_texture(self, it, resource):
        modes = (*it.address, it.linear, it.flags, it.anisotropy, it.linear_levels)
        sampler = struct.pack("7I3f", *modes, it.bias, *it.clamps) + words(it.border) + bytes(48)
        view = None
        if it.view:
            view = struct.pack("4Q4I64x", it.view[0], *(*it.size, 0, 0)[:3], *it.view[1:])
        return self.driver.make("cuTexObjectCreate", resource, sampler, view)

    def run(self, instruction, it, contents, operands):
        """Returns four words for each thread, or what a surface holds after it was written."""
        call, threads = self.driver.call, len(operands) // (4 * OPERANDS)
        kernel = self.kernel_for(instruction)
        resource, ending, array = self.make_resource(it, contents)
        resource = resource.ljust(144, b"\0")
        is_surface = it.kind & SURFACE
        if is_surface:
            handle = self.driver.make("cuSurfObjectCreate", resource)
        else:
            handle = self.make_texture(it, resource)
        result = ctypes.create_string_buffer(16 * threads)
        values = [handle, self.upload(operands), self.upload(result.raw)]
        arguments = (ctypes.c_void_p * 3)(*map(ctypes.addressof, values))
        call("cuLaunchKernel", kernel, threads // 32, 1, 1, 32, 1, 1, 0, None, arguments, None)
        call("cuMemcpyDtoH_v2", result, values[2], ctypes.c_size_t(len(result)))
        if "sust" in instruction or "sured" in instruction:
            result = ctypes.create_string_buffer(len(contents[0]))
            self.copy(array, result, it.extents()[0], False)
        call("cuSurfObjectDestroy" if is_surface else "cuTexObjectDestroy", handle)
        call(*ending)
        for memory in values[1:]:
            call("cuMemFree_v2", memory)
        return result.raw
