#include "core/os/thread_serial.hpp"

namespace gpumock::core {

std::uint64_t thread_serial() {
  static std::uint64_t last_serial = 0;
  [[gnu::tls_model("initial-exec")]] thread_local std::uint64_t serial = 0;
  return serial != 0 ? serial : serial = ++last_serial;
}

}  // namespace gpumock::core
