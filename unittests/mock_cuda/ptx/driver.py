"""The few calls of whichever libcuda.so.1 loads that these checks need."""

import ctypes
import time


class CudaError(Exception):
    pass


class Driver:
    def __init__(self, seconds_to_repeat):
        self.seconds_to_repeat = seconds_to_repeat
        self.library = ctypes.CDLL("libcuda.so.1")
        self.call("cuInit", 0)
        self.context = self.make("cuDevicePrimaryCtxRetain", 0)
        self.call("cuCtxSetCurrent", self.context)

    def close(self):
        self.call("cuDevicePrimaryCtxRelease_v2", 0)

    def reset(self):
        self.call("cuDevicePrimaryCtxReset_v2", 0)
        self.call("cuDevicePrimaryCtxRetain", ctypes.byref(self.context), 0)
        self.close()

    def call(self, name, *arguments):
        if code := getattr(self.library, name)(*arguments):
            raise CudaError(f"{name} returned {code}")

    def make(self, name, *arguments):
        handle = ctypes.c_void_p()
        self.call(name, ctypes.byref(handle), *arguments)
        return handle

    def describe(self):
        name, version = ctypes.create_string_buffer(100), ctypes.c_int()
        self.call("cuDeviceGetName", name, len(name), 0)
        self.call("cuDriverGetVersion", ctypes.byref(version))
        return f"{name.value.decode()}, CUDA {version.value // 1000}.{version.value % 1000 // 10}"

    def run(self, ptx, kernel, blocks, threads, buffers):
        """The kernel gets a pointer to each buffer. Returns the second as it left it."""
        module = self.make("cuModuleLoadData", ptx.encode()) if isinstance(ptx, str) else ptx
        function = self.make("cuModuleGetFunction", module, kernel.encode())
        pointers = [self.make("cuMemAlloc_v2", ctypes.c_size_t(len(one) or 1)) for one in buffers]
        arguments = (ctypes.c_void_p * len(pointers))(*map(ctypes.addressof, pointers))
        times = []
        # The first launch also compiles it.
        while not times or sum(times[1:]) < self.seconds_to_repeat:
            for pointer, contents in zip(pointers, buffers, strict=True):
                self.call("cuMemcpyHtoD_v2", pointer, contents, ctypes.c_size_t(len(contents)))
            start = time.process_time()
            self.call(
                "cuLaunchKernel", function, blocks, 1, 1, threads, 1, 1, 0, None, arguments, None
            )
            times.append(time.process_time() - start)
        result = ctypes.create_string_buffer(len(buffers[1]))
        self.call("cuMemcpyDtoH_v2", result, pointers[1], ctypes.c_size_t(len(result)))
        for pointer in pointers:
            self.call("cuMemFree_v2", pointer)
        if module is not ptx:
            self.call("cuModuleUnload", module)
        return result.raw
