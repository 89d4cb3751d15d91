// CUDA's driver API and HIP as one API. It needs neither vendor's header.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "backend.hpp"
#include "cleanup.hpp"
#include "library.hpp"
#include "streams/constants.hpp"

namespace gpumock::rt::detail::streams {

using handle = native_handle;
using owned = unique_handle<handle, int>;
static_assert(sizeof(handle) == 8, "the two APIs agree only where device addresses have 64 bits");

class vendor;

[[noreturn, gnu::cold]] void throw_failure(const vendor& api, const std::string& call, int code);

// A native function that knows its name. Calling it throws on failure.
template <typename... Parameters>
struct function {
  void operator()(Parameters... arguments) const {
    if (const int code = unchecked(arguments...)) throw_failure(*api, name, code);
  }

#ifdef __clang__
  __attribute__((no_sanitize("function")))
#endif
  int unchecked(Parameters... arguments) const {
    return address(arguments...);
  }

  const vendor* api = nullptr;
  std::string name;  // without the symbol's version
  int (*address)(Parameters...) = nullptr;
};

struct vendor_facts {
  backend which;
  const char* platform_name;
  const char* company;
  int compute_units_attribute;
  int max_threads_attribute;
  // Whether the driver orders the launches of a graph, and lets them outlive it.
  bool tracks_replays;
};

// What the two do differently. A vendor is never destroyed.
class vendor {
 public:
#define FUNCTION(member, cuda_symbol, hip_symbol, ...) function<__VA_ARGS__> member;
#include "streams/functions.def"
#undef FUNCTION

  // These four are null for HIP.
  function<handle*, void*, void (*)(void*), unsigned, unsigned> create_user_object;
  function<handle, unsigned> release_user_object;
  function<handle, handle, unsigned, unsigned> attach_user_object;
  function<handle, handle, unsigned> detach_user_object;

  // Throws errc::platform if the driver is missing or does not start.
  void start() const;
  // `subject` says what the call was about, where its name is not enough.
  exception failure(const std::string& call, int code, const std::string& subject = {}) const;

  virtual std::string version_text(int version) const = 0;

  virtual handle open_context(int ordinal) const = 0;
  virtual void close_context(int ordinal) const noexcept = 0;
  virtual int device_of(handle native_context) const = 0;
  // Makes the context current. Returns false if it was, and otherwise sets `previous` for `leave`.
  virtual bool enter(handle native_context, handle& previous) const = 0;
  virtual void leave(handle previous) const = 0;

  // The rest are called with the context current.

  // Nothing if the driver cannot tell.
  virtual std::optional<handle> context_of(handle stream) const = 0;
  virtual bool takes(code_format format) const = 0;
  virtual handle load_module(const std::string& image) const = 0;
  virtual std::string name_of(handle kernel_handle) const = 0;
  // Nothing if neither the driver nor the image, which may be empty, can tell.
  virtual std::optional<std::vector<std::size_t>> parameter_sizes(handle kernel_handle,
                                                                  const std::string& name,
                                                                  std::string_view image) const = 0;

  const vendor_facts facts;

 protected:
  vendor(const vendor_facts& about, driver_library opened);
  ~vendor() = default;

  virtual const char* error_name(int code) const = 0;

  template <typename... Parameters>
  void resolve(function<Parameters...>& entry, const char* symbol, bool required = true) {
    void* address = required ? library_.require(symbol) : library_.find(symbol);
    const std::string name = symbol;
    entry = {this, name.substr(0, name.rfind("_v")),
             reinterpret_cast<int (*)(Parameters...)>(address)};
  }

  driver_library library_;
};

// For a call about a kernel, to which the code `special` has a meaning of its own.
template <typename... Parameters>
[[noreturn, gnu::cold]] void throw_for_kernel(const function<Parameters...>& call, int code,
                                              const std::string& kernel_name, int special,
                                              errc meaning) {
  const exception cause = call.api->failure(call.name, code, "kernel \"" + kernel_name + '"');
  throw exception(code == special ? meaning : cause.code(), cause.what(), call.name.c_str(), code);
}

// Calls a function whose first parameter receives a new object.
template <typename... Parameters>
owned create(const function<handle*, Parameters...>& creator, const function<handle>& destroyer,
             std::type_identity_t<Parameters>... arguments) {
  handle made = 0;
  creator(&made, arguments...);
  return {made, destroyer.address};
}

// Each opens its library on the first call.
const vendor& cuda_vendor();
const vendor& hip_vendor();

}  // namespace gpumock::rt::detail::streams
