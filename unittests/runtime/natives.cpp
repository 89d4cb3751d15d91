#include "natives.hpp"

#include <dlfcn.h>

#ifdef RUNTIME_TESTS_CUDA
#include <gpumock/runtime/cuda.hpp>
#endif
#ifdef RUNTIME_TESTS_HIP
#include <gpumock/runtime/hip.hpp>
#endif
#ifdef GPUMOCK_RT_HAS_LEVEL_ZERO
#include <gpumock/runtime/level_zero.hpp>
#endif

namespace runtime_tests {
namespace {

// What is the same on every back end. `Passing` turns an object into the input of its make_*.
template <rt::backend Backend, typename Passing>
class CommonApi : public NativeApi {
 public:
  void ask_for_graph(const rt::interop_handle& handle) const override {
    handle.get_native_graph<Backend>();
  }

  bool lends(const rt::interop_handle& handle, const rt::queue& queue) const override {
    return handle.get_native_queue<Backend>() == Passing::peek(queue) &&
           handle.get_native_device<Backend>() == Passing::peek(queue.get_device()) &&
           handle.get_native_context<Backend>() == Passing::peek(queue.get_context());
  }

  Trip round_trip(const Trip& given) const override {
    const rt::device device = rt::make_device<Backend>(Passing::peek(given.queue.get_device()));
    EXPECT_TRUE(device == given.queue.get_device());
    const rt::context context = rt::make_context<Backend>(Passing::pass(given.queue.get_context()));
    return {rt::make_queue<Backend>(Passing::pass(given.queue), context),
            rt::make_event<Backend>(Passing::pass(given.event), context),
            rt::make_buffer<Backend>(Passing::pass(given.buffer), context),
            rt::make_program<Backend>(Passing::pass(given.program), context),
            rt::make_kernel<Backend>(Passing::pass(given.kernel), context)};
  }
};

template <rt::backend Backend>
struct Borrowing {
  static auto peek(const auto& object) { return rt::get_native<Backend>(object); }
  static auto pass(const auto& object) { return peek(object); }
};

struct Counting {
  // The object has a reference of its own.
  static auto peek(const auto& object) {
    const auto handle = rt::get_native<opencl>(object);
    Release{}(handle);
    return handle;
  }
  static auto pass(const auto& object) { return peek(object); }
};

class OpenClApi final : public CommonApi<opencl, Counting> {
 public:
  void copy(const rt::interop_handle& handle, const rt::buffer& source,
            const rt::buffer& destination) const override {
    cl_mem from = handle.get_native_mem<opencl>(source);
    cl_mem to = handle.get_native_mem<opencl>(destination);
    const std::size_t size = source.byte_size();
    if (!handle.has_graph()) {
      return check_native("clEnqueueCopyBuffer",
                          clEnqueueCopyBuffer(handle.get_native_queue<opencl>(), from, to, 0, 0,
                                              size, 0, nullptr, nullptr));
    }
    const rt::device device = source.get_context().get_devices().front();
    const auto record = [&]<typename... Properties>(Properties... properties) {
      using Function = cl_int (*)(cl_command_buffer_khr, void*, Properties..., cl_mem, cl_mem,
                                  size_t, size_t, size_t, cl_uint, void*, void*, void*);
      const char* name = "clCommandCopyBufferKHR";
      const auto function =
          rt::opencl::get_extension_function<Function>(device, "cl_khr_command_buffer", name);
      check_native(name, function(handle.get_native_graph<opencl>(), nullptr, properties..., from,
                                  to, 0, 0, size, 0, nullptr, nullptr, nullptr));
    };
    const bool has_properties =
        rt::opencl::command_buffer_revision(device) >= cl_uint{CL_MAKE_VERSION(0, 9, 5)};
    has_properties ? record(static_cast<void*>(nullptr)) : record();
  }

  void copy_directly(const rt::queue& /*queue*/, const rt::buffer& /*source*/,
                     const rt::buffer& /*destination*/) const override {
    FAIL() << "OpenCL cannot record a queue";
  }

  void begin_capture(const rt::interop_handle& /*handle*/) const override {
    FAIL() << "OpenCL cannot record a queue";
  }
};

#ifdef GPUMOCK_RT_HAS_LEVEL_ZERO
struct Keeping : Borrowing<level_zero> {
  static constexpr auto keep = rt::level_zero::ownership::keep;

  template <typename Object>
  static rt::backend_input_t<level_zero, Object> pass(const Object& object) {
    return {peek(object), keep};
  }
  static rt::level_zero::context_input pass(const rt::context& context) {
    return {peek(context), context.get_devices().front(), keep};
  }
};

class LevelZeroApi final : public CommonApi<level_zero, Keeping> {
 public:
  void copy(const rt::interop_handle& handle, const rt::buffer& source,
            const rt::buffer& destination) const override {
    append(handle.has_graph() ? handle.get_native_graph<level_zero>()
                              : handle.get_native_queue<level_zero>(),
           handle.get_native_mem<level_zero>(source),
           handle.get_native_mem<level_zero>(destination), source.byte_size());
  }

  void copy_directly(const rt::queue& queue, const rt::buffer& source,
                     const rt::buffer& destination) const override {
    append(Keeping::peek(queue), Keeping::peek(source), Keeping::peek(destination),
           source.byte_size());
  }

  void begin_capture(const rt::interop_handle& /*handle*/) const override {
    FAIL() << "level_zero_test.cpp does this, since the functions depend on the driver";
  }

 private:
  static void append(rt::level_zero::queue_handle list, void* from, void* to, std::size_t size) {
    NATIVE(level_zero, zeCommandListAppendMemoryCopy, std::get<ze_command_list_handle_t>(list), to,
           from, size, nullptr, 0, nullptr);
  }
};
#endif

#ifdef RUNTIME_TESTS_CUDA
class CudaApi final : public CommonApi<cuda, Borrowing<cuda>> {
 public:
  void copy(const rt::interop_handle& handle, const rt::buffer& source,
            const rt::buffer& destination) const override {
    CUstream stream = handle.get_native_queue<cuda>();
    if (handle.has_graph()) begin_capture(handle);
    NATIVE(cuda, cuMemcpyDtoDAsync, handle.get_native_mem<cuda>(destination),
           handle.get_native_mem<cuda>(source), source.byte_size(), stream);
    CUgraph filled = nullptr;
    if (handle.has_graph()) NATIVE(cuda, cuStreamEndCapture, stream, &filled);
  }

  void copy_directly(const rt::queue& queue, const rt::buffer& source,
                     const rt::buffer& destination) const override {
    NATIVE(cuda, cuCtxPushCurrent, rt::get_native<cuda>(queue.get_context()));
    NATIVE(cuda, cuMemcpyDtoDAsync, rt::get_native<cuda>(destination), rt::get_native<cuda>(source),
           source.byte_size(), rt::get_native<cuda>(queue));
    NATIVE(cuda, cuCtxPopCurrent, nullptr);
  }

  void begin_capture(const rt::interop_handle& handle) const override {
    CUstream stream = handle.get_native_queue<cuda>();
    constexpr CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
    if (!handle.has_graph()) return NATIVE(cuda, cuStreamBeginCapture, stream, mode);
    NATIVE(cuda, cuStreamBeginCaptureToGraph, stream, handle.get_native_graph<cuda>(), nullptr,
           nullptr, 0, mode);
  }
};
#endif

#ifdef RUNTIME_TESTS_HIP
class HipApi final : public CommonApi<hip, Borrowing<hip>> {
 public:
  void copy(const rt::interop_handle& handle, const rt::buffer& source,
            const rt::buffer& destination) const override {
    void* from = handle.get_native_mem<hip>(source);
    void* to = handle.get_native_mem<hip>(destination);
    if (!handle.has_graph()) {
      return NATIVE(hip, hipMemcpyDtoDAsync, to, from, source.byte_size(),
                    handle.get_native_queue<hip>());
    }
    hipGraphNode_t node = nullptr;
    NATIVE(hip, hipGraphAddMemcpyNode1D, &node, handle.get_native_graph<hip>(), nullptr, 0, to,
           from, source.byte_size(), hipMemcpyDeviceToDevice);
  }

  void copy_directly(const rt::queue& queue, const rt::buffer& source,
                     const rt::buffer& destination) const override {
    NATIVE(hip, hipMemcpyDtoDAsync, rt::get_native<hip>(destination), rt::get_native<hip>(source),
           source.byte_size(), rt::get_native<hip>(queue));
  }

  void begin_capture(const rt::interop_handle& handle) const override {
    NATIVE(hip, hipStreamBeginCapture, handle.get_native_queue<hip>(), hipStreamCaptureModeGlobal);
  }
};
#endif

template <typename Api>
const Api& the_api() {
  static const Api instance{};
  return instance;
}

}  // namespace

rt::native_callable NativeApi::copier(const rt::buffer& source,
                                      const rt::buffer& destination) const {
  return [=, this](const rt::interop_handle& handle) { copy(handle, source, destination); };
}

const NativeApi& native_api(rt::backend which) {
  if (which == opencl) return the_api<OpenClApi>();
#ifdef GPUMOCK_RT_HAS_LEVEL_ZERO
  if (which == level_zero) return the_api<LevelZeroApi>();
#endif
#ifdef RUNTIME_TESTS_CUDA
  if (which == cuda) return the_api<CudaApi>();
#endif
#ifdef RUNTIME_TESTS_HIP
  if (which == hip) return the_api<HipApi>();
#endif
  skip("the build lacked this API's header");
}

void* native_symbol(rt::backend which, const char* name) {
  using Names = std::vector<const char*>;
  const Names libraries = which == cuda ? Names{"libcuda.so.1"}
                          : which == hip
                              ? Names{"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"}
                              : Names{"libze_loader.so.1"};
  for (const char* library : libraries) {
    if (void* opened = dlopen(library, RTLD_LAZY | RTLD_NOLOAD)) return dlsym(opened, name);
  }
  return nullptr;
}

void check_native(const char* call, std::int64_t code) {
  if (code == 0) return;
  throw rt::exception(rt::errc::runtime, call + (" gave " + std::to_string(code)), call, code);
}

}  // namespace runtime_tests
