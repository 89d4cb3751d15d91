// HIP's side of `vendor`. A context is the ordinal of its device.
#include "streams/code_image.hpp"
#include "streams/objects.hpp"

namespace gpumock::rt::detail::streams {
namespace {

class amd final : public vendor {
 public:
  amd()
      : vendor({backend::hip, "AMD HIP", "AMD", hip_compute_units, hip_max_threads,
                /*tracks_replays=*/false},
               {"the HIP runtime", {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"}}),
        get_error_name_(
            reinterpret_cast<const char* (*)(int)>(library_.require("hipGetErrorName"))),
        get_name_(reinterpret_cast<const char* (*)(handle)>(library_.require("hipKernelNameRef"))) {
    resolve(get_device_, "hipGetDevice");
    resolve(set_device_, "hipSetDevice");
    resolve(load_, "hipModuleLoadData");
  }

  std::string version_text(int version) const override {
    return "HIP " + std::to_string(version / 10'000'000) + '.' +
           std::to_string(version / 100'000 % 100);
  }

  handle open_context(int ordinal) const override { return erase_type(ordinal); }
  void close_context(int /*ordinal*/) const noexcept override {}
  int device_of(handle native_context) const override { return native_cast<int>(native_context); }

  bool enter(handle native_context, handle& previous) const override {
    int current = 0;
    get_device_(&current);
    if (current == device_of(native_context)) return false;
    set_device_(device_of(native_context));
    previous = erase_type(current);
    return true;
  }

  void leave(handle previous) const override { set_device_(device_of(previous)); }
  std::optional<handle> context_of(handle /*stream*/) const override { return std::nullopt; }
  bool takes(code_format format) const override { return format == code_format::hip_code_object; }

  handle load_module(const std::string& image) const override {
    handle loaded = 0;
    const int code = load_.unchecked(&loaded, image.data());
    if (code != 0) throw_load_failure(failure(load_.name, code), {});
    return loaded;
  }

  std::string name_of(handle kernel_handle) const override {
    if (const char* name = get_name_(kernel_handle)) return name;
    throw exception(errc::invalid, "hipKernelNameRef knows no such function", "hipKernelNameRef");
  }

  // HIP has no query for them, and a launch reads as many bytes as the kernel takes.
  std::optional<std::vector<std::size_t>> parameter_sizes(handle /*kernel_handle*/,
                                                          const std::string& name,
                                                          std::string_view image) const override {
    return read_hip_parameter_sizes(image, name);
  }

 private:
  const char* error_name(int code) const override { return get_error_name_(code); }

  const char* (*get_error_name_)(int);
  const char* (*get_name_)(handle);
  function<int*> get_device_;
  function<int> set_device_;
  function<handle*, const void*> load_;
};

}  // namespace

const vendor& hip_vendor() {
  static const vendor& instance = *new amd;
  return instance;
}

}  // namespace gpumock::rt::detail::streams
