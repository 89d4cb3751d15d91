#include "core/process/level_zero_drivers.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/os/libraries.hpp"
#include "core/os/sonames.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

constexpr const char* alt_drivers_variable = "ZE_ENABLE_ALT_DRIVERS";

std::vector<std::string> alt_drivers() { return split(variable_text(alt_drivers_variable), ','); }

bool is_fake_level_zero(const std::string& driver) {
  return base_name(driver) == sonames::mock_level_zero;
}

}  // namespace

void select_fake_level_zero() {
  // A comma would split the path. The bare name finds a loaded fake, or one on the search path.
  const std::string folder =
      fakes_folder().find(',') == std::string::npos ? fakes_folder() + "/" : "";
  const std::size_t named = std::ranges::count_if(alt_drivers(), is_fake_level_zero);
  const std::vector<std::string> fakes(std::max<std::size_t>(named, 1),
                                       folder + sonames::mock_level_zero);
  setenv(alt_drivers_variable, join(fakes, ",").c_str(), 1);
  unsetenv("ZE_ENABLE_NULL_DRIVER");
}

void deselect_fake_level_zero() {
  std::vector<std::string> drivers = alt_drivers();
  if (std::erase_if(drivers, is_fake_level_zero) == 0) return;
  if (drivers.empty()) {
    unsetenv(alt_drivers_variable);
  } else {
    setenv(alt_drivers_variable, join(drivers, ",").c_str(), 1);
  }
}

}  // namespace gpumock::core
