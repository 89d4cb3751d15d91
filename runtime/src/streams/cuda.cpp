// CUDA's side of `vendor`. A context is the device's primary one.
#include <array>

#include "streams/objects.hpp"

namespace gpumock::rt::detail::streams {
namespace {

class nvidia final : public vendor {
 public:
  nvidia()
      : vendor({backend::cuda, "NVIDIA CUDA", "NVIDIA", cuda_compute_units, cuda_max_threads,
                /*tracks_replays=*/true},
               {"the CUDA driver", {"libcuda.so.1"}}) {
    resolve(get_error_name_, "cuGetErrorName");
    resolve(retain_primary_, "cuDevicePrimaryCtxRetain");
    resolve(release_primary_, "cuDevicePrimaryCtxRelease_v2");
    resolve(get_current_, "cuCtxGetCurrent");
    resolve(push_, "cuCtxPushCurrent_v2");
    resolve(pop_, "cuCtxPopCurrent_v2");
    resolve(get_device_, "cuCtxGetDevice");
    resolve(get_stream_context_, "cuStreamGetCtx");
    resolve(load_, "cuModuleLoadDataEx");
    resolve(create_user_object, "cuUserObjectCreate");
    resolve(release_user_object, "cuUserObjectRelease");
    resolve(attach_user_object, "cuGraphRetainUserObject");
    resolve(detach_user_object, "cuGraphReleaseUserObject");
    // From CUDA 12.3 and 12.4 on.
    resolve(get_name_, "cuFuncGetName", /*required=*/false);
    resolve(get_parameter_, "cuFuncGetParamInfo", /*required=*/false);
  }

  std::string version_text(int version) const override {
    return "CUDA " + std::to_string(version / 1000) + '.' + std::to_string(version % 1000 / 10);
  }

  handle open_context(int ordinal) const override {
    handle primary = 0;
    retain_primary_(&primary, ordinal);
    return primary;
  }

  void close_context(int ordinal) const noexcept override { release_primary_.unchecked(ordinal); }

  int device_of(handle native_context) const override {
    require_handle(native_context);
    int ordinal = 0;
    within(*this, native_context, [&] { get_device_(&ordinal); });
    return ordinal;
  }

  bool enter(handle native_context, handle& previous) const override {
    get_current_(&previous);
    if (previous == native_context) return false;
    push_(native_context);
    return true;
  }

  void leave(handle /*previous*/) const override {
    handle popped = 0;
    pop_(&popped);
  }

  std::optional<handle> context_of(handle stream) const override {
    handle owner = 0;
    get_stream_context_(stream, &owner);
    return owner;
  }

  bool takes(code_format format) const override {
    return format == code_format::ptx || format == code_format::cubin;
  }

  handle load_module(const std::string& image) const override {
    std::vector<char> log(16384);
    std::array options{cuda_error_log, cuda_error_log_size};
    std::array values{erase_type(log.data()), handle{log.size() - 1}};
    handle loaded = 0;
    const int code =
        load_.unchecked(&loaded, image.c_str(), options.size(), options.data(), values.data());
    if (code != 0) throw_load_failure(failure(load_.name, code), log.data());
    return loaded;
  }

  std::string name_of(handle kernel_handle) const override {
    const char* name = "";
    if (get_name_.address) get_name_(&name, kernel_handle);
    return name;
  }

  std::optional<std::vector<std::size_t>> parameter_sizes(
      handle kernel_handle, const std::string& /*name*/,
      std::string_view /*image*/) const override {
    if (!get_parameter_.address) return std::nullopt;
    std::vector<std::size_t> sizes;
    for (std::size_t offset = 0, size = 0;; sizes.push_back(size)) {
      const int code = get_parameter_.unchecked(kernel_handle, sizes.size(), &offset, &size);
      // The only way to learn the count.
      if (code == invalid_value) return sizes;
      if (code != 0) throw failure(get_parameter_.name, code);
    }
  }

 private:
  const char* error_name(int code) const override {
    const char* name = nullptr;
    return get_error_name_.unchecked(code, &name) == 0 ? name : nullptr;
  }

  function<int, const char**> get_error_name_;
  function<handle*, int> retain_primary_;
  function<int> release_primary_;
  function<handle*> get_current_;
  function<handle> push_;
  function<handle*> pop_;
  function<int*> get_device_;
  function<handle, handle*> get_stream_context_;
  function<handle*, const void*, unsigned, int*, handle*> load_;
  function<const char**, handle> get_name_;
  function<handle, std::size_t, std::size_t*, std::size_t*> get_parameter_;
};

}  // namespace

const vendor& cuda_vendor() {
  static const vendor& instance = *new nvidia;
  return instance;
}

}  // namespace gpumock::rt::detail::streams
