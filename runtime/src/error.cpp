#include <ostream>

#include <gpumock/runtime/error.hpp>

namespace gpumock::rt {

std::string_view to_string(errc code) {
  switch (code) {
    case errc::runtime:
      return "runtime";
    case errc::invalid:
      return "invalid";
    case errc::platform:
      return "platform";
    case errc::memory_allocation:
      return "memory_allocation";
    case errc::build:
      return "build";
    case errc::kernel:
      return "kernel";
    case errc::kernel_argument:
      return "kernel_argument";
    case errc::nd_range:
      return "nd_range";
    case errc::event:
      return "event";
    case errc::feature_not_supported:
      return "feature_not_supported";
    case errc::backend_mismatch:
      return "backend_mismatch";
  }
  return "unknown";
}

std::ostream& operator<<(std::ostream& out, errc code) { return out << to_string(code); }

build_error::build_error(const exception& cause, const std::string& log)
    : exception(errc::build, cause.what() + ('\n' + log), cause.native_call().data(),
                cause.native_code()),
      log_start_(std::string_view(cause.what()).size() + 1) {}

}  // namespace gpumock::rt
