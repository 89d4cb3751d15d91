#include "cli/doctor/doctor.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "cli/doctor/checkup.hpp"
#include "cli/environment.hpp"
#include "cli/output.hpp"
#include "core/os/libraries.hpp"
#include "core/support/escape.hpp"
#include "core/support/text.hpp"

namespace gpumock::cli {

int doctor(const std::string& program, double timeout_seconds) {
  const std::string path = program.empty() ? "" : path_of(program);
  std::error_code error;
  if (!program.empty() && !std::filesystem::is_regular_file(path, error)) {
    throw core::InputError(fmt::format("cannot find the program {}", program));
  }
  print(fmt::format("gpumock {}, with its fakes in {}\n", GPUMOCK_VERSION,
                    core::printable(core::fakes_folder())));
  Checkup checkup(timeout_seconds);
  const Variables variables = check_variables(checkup);
  check_drivers(checkup, variables);
  if (!program.empty()) check_program(checkup, variables, path);
  return checkup.conclude();
}

}  // namespace gpumock::cli
