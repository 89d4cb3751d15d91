// A driver's shared library.
#pragma once

#include <initializer_list>
#include <string>

namespace gpumock::rt::detail {

// It stays open for good: drivers keep threads and exit handlers in it.
class driver_library {
 public:
  // Prefers one of `names` that the process has already, since the application's handles are that
  // one's. Otherwise it takes the first that opens. `what` is for messages: "the CUDA driver".
  driver_library(const char* what, std::initializer_list<const char*> names);

  // Null if it is missing.
  void* find(const char* function) const;
  // The same, but then the library is unusable.
  void* require(const char* function);
  // Throws errc::platform, with the reason, if it is not.
  void require_usable() const;

 private:
  void* handle_ = nullptr;
  std::string name_;
  std::string failure_;
};

}  // namespace gpumock::rt::detail
