// Error names, and functions by name and version.
#include <dlfcn.h>

#include "support/graph_tools.hpp"

namespace conformance::lookup {

CASE(error_names) {
  for (int code = -1; code <= 1000; ++code) {
    const char* name = nullptr;
    if (cuGetErrorName(raw{code}, &name) != CUDA_SUCCESS) continue;
    const Label label("code=" + show(code));
    SEE(cuGetErrorName(raw{code}, out));
    SEE(cuGetErrorString(raw{code}, made));
  }
  EACH(int, code, -1, 9, 1000) {
    SEE(cuGetErrorName(raw{code}, out));
    SEE(cuGetErrorString(raw{code}, out));
  }
  EACH(int, code, 0, 1, 2, 3, 101, 201, 400, 600) { SEE(cuGetErrorString(raw{code}, out)); }
}

static void name_exports(const std::string& base) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  for (const char* version : {"", "_v2", "_v3", "_v4"}) {
    for (const char* stream : {"", "_ptds", "_ptsz"}) {
      const std::string symbol = base + version + stream;
      give_name(symbol, at(dlsym(driver, symbol.c_str())));
    }
  }
}

CASE(proc_address_by_version) {
  cuInit(0);
  EACH(const char*, name, "cuInit", "cuMemAlloc", "cuCtxCreate", "cuMemcpyHtoD",
       "cuMemcpyHtoDAsync", "cuLaunchKernel", "cuStreamBeginCapture", "cuStreamGetCaptureInfo",
       "cuGraphInstantiate", "cuGraphAddNode", "cuCtxSynchronize", "cuGetProcAddress") {
    name_exports(name);
    EACH(int, version, 2000, 3020, 7000, 10010, 11040, 12000, 12030, 13000) {
      SEE(cuGetProcAddress(name, out, version, CU_GET_PROC_ADDRESS_DEFAULT, out2));
      SEE(cuGetProcAddress(name, out, version, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM,
                           out2));
    }
  }
}

CASE(proc_address_edges) {
  name_exports("cuMemcpy");
  SEE(cuGetProcAddress("cuMemcpy", out, 13000, 0, out2));
  cuInit(0);
  EACH(const char*, name, "cuMemcpy", "cuNoSuchThing") {
    EACH(int, version, -1, 0, 3999, 4000, 13001, 13010, 99000) {
      SEE(cuGetProcAddress(name, out, version, 0, out2));
    }
    EACH(int, flags, 1, 2, 3, 4) { SEE(cuGetProcAddress(name, out, 13000, flags, out2)); }
    SEE(cuGetProcAddress(name, out, 13000, 0, nullptr));
  }
  EACH(const char*, name, "", "cuMemAlloc_v2", "cuMemcpy_ptds", "cumemcpy", "cudaMalloc") {
    SEE(cuGetProcAddress(name, out, 13000, 0, out2));
  }
}

template <class Function>
static Function per_thread_variant(const char* name) {
  void* found = nullptr;
  cuGetProcAddress(name, &found, 13000, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM, nullptr);
  return reinterpret_cast<Function>(found);
}

// The per-thread variants read a null stream as the per-thread stream.
CASE(per_thread_variants) {
  set_up();
#define PER_THREAD(name) per_thread_variant<decltype(&name)>(#name)
  const auto id = [](auto get_id, CUstream stream) {
    unsigned long long value = 0;
    get_id(stream, &value);
    return value;
  };
  SEE(id(PER_THREAD(cuStreamGetId), nullptr) == id(cuStreamGetId, CU_STREAM_PER_THREAD));
  SEE(id(PER_THREAD(cuStreamGetId), CU_STREAM_LEGACY) == id(cuStreamGetId, nullptr));
  {
    const Hold hold(s);
    SEE(PER_THREAD(cuStreamQuery)(nullptr));
    SEE(PER_THREAD(cuMemcpyHtoD)(d, pageable, 4));
    SEE(hold.expired());
  }
  SEE(PER_THREAD(cuStreamBeginCapture)(nullptr, GLOBAL));
  SEE(PER_THREAD(cuMemsetD8Async)(d, 1, 4, nullptr));
  SEE(status(CU_STREAM_PER_THREAD));
  SEE(PER_THREAD(cuMemsetD8)(d, 1, 4));
  SEE(status(CU_STREAM_PER_THREAD));
  SEE(PER_THREAD(cuMemcpyDtoH)(pageable, d, 4));
  SEE(end_capture(CU_STREAM_PER_THREAD));
  cuStreamBeginCapture(s, GLOBAL);
  SEE(PER_THREAD(cuMemcpyHtoD)(d, pageable, 4));
  SEE(end_capture(s));
#undef PER_THREAD
}

}  // namespace conformance::lookup
