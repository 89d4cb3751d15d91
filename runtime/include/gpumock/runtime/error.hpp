// What the runtime throws.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <stdexcept>
#include <string>
#include <string_view>

namespace gpumock::rt {

enum class errc {
  runtime = 1,            // a driver failed, for a reason that has no other name here
  invalid,                // an argument or an object is not acceptable
  platform,               // there is no driver, platform or device to use
  memory_allocation,      // the device or the driver is out of memory
  build,                  // a program did not build
  kernel,                 // a kernel is missing or cannot be used
  kernel_argument,        // a launch's arguments do not fit its kernel
  nd_range,               // a launch's sizes are not acceptable
  event,                  // a command failed after it was submitted
  feature_not_supported,  // the device or its driver cannot do this
  backend_mismatch,       // an object belongs to another back end
};

std::string_view to_string(errc code);
std::ostream& operator<<(std::ostream& out, errc code);

class exception : public std::runtime_error {
 public:
  // `native_call` must outlive the exception, as a literal does.
  exception(errc code, const std::string& message, const char* native_call = "",
            std::int64_t native_code = 0)
      : runtime_error(message), code_(code), native_call_(native_call), native_code_(native_code) {}

  errc code() const noexcept { return code_; }
  // The driver function that failed. Empty if the runtime itself refused.
  std::string_view native_call() const noexcept { return native_call_; }
  // The driver's own code, or 0 if it gave none.
  std::int64_t native_code() const noexcept { return native_code_; }

 private:
  errc code_;
  const char* native_call_;
  std::int64_t native_code_;
};

// The compiler rejected a program. what() ends with the log.
class build_error : public exception {
 public:
  build_error(const exception& cause, const std::string& log);

  std::string_view log() const noexcept { return what() + log_start_; }

 private:
  std::size_t log_start_;
};

// Is told of each failure that cannot be thrown: in a destructor, or while another exception is
// under way. The default prints it. A null handler restores that. Returns the one it replaces.
using cleanup_error_handler = std::function<void(const exception&)>;
cleanup_error_handler set_cleanup_error_handler(cleanup_error_handler handler);

}  // namespace gpumock::rt
