// The reference count of a real OpenCL driver's object.
#pragma once

#include <optional>
#include <string_view>

namespace gpumock::detail {

class RealObject {
 public:
  // Empty for a kind whose count no driver tells.
  static std::optional<RealObject> of(const void* handle, std::string_view kind);

  // 0 once the driver has freed it, unless the memory has become another object.
  long count() const;
  void retain() const;
  void release() const;

 private:
  struct Functions;

  RealObject(const void* handle, const Functions& functions)
      : handle_(handle), functions_(&functions) {}

  const void* handle_;
  const Functions* functions_;
};

}  // namespace gpumock::detail
