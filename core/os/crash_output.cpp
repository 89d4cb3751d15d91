#include "core/os/crash_output.hpp"

#include <unistd.h>

#include <atomic>

#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

std::atomic<int> crash_output = STDERR_FILENO;

}  // namespace

void set_crash_output(int descriptor) { crash_output = descriptor; }

void write_to_crash_output(std::string_view text) {
  if (crash_output == STDERR_FILENO || write(crash_output, text.data(), text.size()) < 0) {
    write_to_stderr(text);
  }
}

}  // namespace gpumock::core
