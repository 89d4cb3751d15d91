#include "cli/static_cudart.hpp"

#include <filesystem>

#include "core/support/escape.hpp"
#include "core/support/terminal.hpp"
#include "core/support/text.hpp"

namespace gpumock::cli {

using device_code::StaticRuntime;

StaticRuntime static_cudart_in(const std::string& path) {
  // This program has those texts too.
  std::error_code error;
  if (std::filesystem::equivalent(path, "/proc/self/exe", error)) return StaticRuntime::none;
  return device_code::static_runtime_of(path);
}

void warn_of_static_cudart(const std::string& program) {
  const StaticRuntime runtime = static_cudart_in(program);
  if (runtime == StaticRuntime::none || runtime == StaticRuntime::redirectable) return;
  core::write_message(fmt::format("gpumock: {} {}, so its runtime calls will fail.\n  To fix: {}\n",
                                  core::printable(program), why_not_redirected(runtime),
                                  remedy_for(runtime, program)));
}

}  // namespace gpumock::cli
