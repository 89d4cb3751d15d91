#include "core/process/driver_choice.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>

#include "core/os/layers.hpp"
#include "core/process/level_zero_drivers.hpp"
#include "core/process/linked_drivers.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {

bool DriverChoice::opencl_is_fake() const {
  return !is_real && (icds.empty() || std::ranges::count(icds, fake_opencl_path()) != 0);
}

bool DriverChoice::wants_opencl_layer() const {
  return icds.empty() ? is_real : std::ranges::count(icds, fake_opencl_path()) == 0;
}

void DriverChoice::check() const {
  const std::string driver(trim(variable_text("GPUMOCK_DRIVER")));
  if (!driver.empty() && driver != "fake" && driver != "real") {
    throw InputError("GPUMOCK_DRIVER: " + unknown_name("value", driver, {"fake", "real"}));
  }
  for (const std::string& icd : icds) {
    // Loaders pass over a driver that they cannot open, and would leave no trace of the typo.
    // Opening one can take longer than the program's own run, so one that is installed is trusted.
    if (installed_driver(icd).empty() && !dlopen(icd.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
      throw InputError(fmt::format("OCL_ICD_FILENAMES: {}", dlerror()));
    }
  }
}

void DriverChoice::tell_loaders() const {
  if (is_real) {
    deselect_fake_level_zero();
    deselect_fake_opencl();
  } else {
    select_fake_level_zero();
  }
  set_opencl_layer(wants_opencl_layer());
  if (!icds.empty() || !is_real) select_icds(icds.empty() ? std::vector{fake_opencl_path()} : icds);
}

}  // namespace gpumock::core
