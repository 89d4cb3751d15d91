"""Just enough OpenCL for the tests, so that they need no package but pytest."""

from ctypes import CDLL, byref, c_int, c_size_t, c_uint, c_uint64, c_void_p

api = CDLL("libOpenCL.so.1")


def make(function, *arguments):
    function.restype = c_void_p
    code = c_int()
    handle = function(*arguments, byref(code))
    if code.value != 0:
        raise RuntimeError(code.value)
    return c_void_p(handle)


def devices():
    platform, found, count = c_void_p(), (c_void_p * 8)(), c_uint()
    api.clGetPlatformIDs(1, byref(platform), None)
    api.clGetDeviceIDs(platform, c_uint64(0xFFFFFFFF), 8, found, byref(count))
    return [c_void_p(device) for device in found[: count.value]]


def make_context():
    return make(api.clCreateContext, None, 1, byref(devices()[0]), None, None)


def make_queue(context):
    return make(api.clCreateCommandQueue, context, devices()[0], c_uint64(0))


def make_buffer(context, size=64):
    return make(api.clCreateBuffer, context, c_uint64(1), c_size_t(size), None)


def write(queue, buffer, source):
    return api.clEnqueueWriteBuffer(
        queue, buffer, 1, c_size_t(0), c_size_t(8), source, 0, None, None
    )


class Buffer:
    """Releases when it is collected, as the wrappers of real packages do."""

    def __init__(self, context):
        self.int_ptr = make_buffer(context).value

    def __del__(self):
        api.clReleaseMemObject(c_void_p(self.int_ptr))
