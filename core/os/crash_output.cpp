#include "core/os/crash_output.hpp"

#include <unistd.h>

#include <atomic>

#include "core/support/terminal.hpp"

namespace gpumock::core {
namespace {

std::atomic<int> crash_descriptor = STDERR_FILENO;

}  // namespace

void set_crash_output(int descriptor) { crash_descriptor = descriptor; }

int crash_output() { return crash_descriptor; }

void write_to_crash_output(std::string_view text) {
  if (crash_descriptor == STDERR_FILENO || write(crash_descriptor, text.data(), text.size()) < 0) {
    write_message(text);
  }
}

}  // namespace gpumock::core
