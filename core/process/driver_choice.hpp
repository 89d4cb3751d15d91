// The drivers that a test is to run on, as GPUMOCK_DRIVER and OCL_ICD_FILENAMES name them. Test
// binaries, pytest and `gpumock test` all go by this. It needs no lock.
#pragma once

#include <string>
#include <vector>

#include "core/os/libraries.hpp"
#include "core/process/opencl_drivers.hpp"

namespace gpumock::core {

// Selecting drivers changes the variables, so it must be made before that.
struct DriverChoice {
  bool is_real = wants_real_drivers();  // for every API
  std::vector<std::string> icds = named_icds();

  bool opencl_is_fake() const;
  // Not where the fake is one of several drivers.
  bool wants_opencl_layer() const;
  // Throws InputError if a variable names something that does not exist.
  void check() const;
  // Sets the variables of OpenCL's and Level Zero's loaders. Throws InputError.
  void tell_loaders() const;
};

}  // namespace gpumock::core
