#include "benchmarks/drivers.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <fstream>
#include <stdexcept>

#include <gpumock/control.h>

namespace gpumock::bench {

void throw_refusal(std::int64_t code, const char* call) {
  throw std::runtime_error(std::string(call) + " gave " + std::to_string(code));
}

std::string built_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("the build had no compiler for the kernel");
  return {std::istreambuf_iterator<char>(file), {}};
}

const std::vector<Driver>& drivers() {
  const auto platform = [](const char* name) { return [=] { return open_opencl(name); }; };
  static const std::vector<Driver> all{
      {"PoCL", false, platform("Portable Computing Language"), FIRST_OPENCL, "libpocl.so.2"},
      {"Oclgrind", false, platform("Oclgrind"), FIRST_OPENCL, OCLGRIND_ICD},
      {"OpenCL", true, platform("gpumock"), FIRST_OPENCL, FAKE_ICD},
#ifdef FIRST_CUDA
      {"CUDA", true, open_cuda, FIRST_CUDA},
#endif
#ifdef FIRST_LEVEL_ZERO
      {"LevelZero", true, open_level_zero, FIRST_LEVEL_ZERO},
#endif
#ifdef FIRST_HIP
      {"HIP", true, open_hip, FIRST_HIP},
#endif
  };
  return all;
}

void select_drivers() {
  std::string icds;
  for (const Driver& driver : drivers()) {
    if (!driver.icd.empty() && dlopen(driver.icd.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
      icds += (icds.empty() ? "" : ":") + driver.icd;
    }
  }
  setenv("OCL_ICD_FILENAMES", icds.c_str(), 1);
  if (gpumock_select_drivers() != GPUMOCK_OK) throw std::runtime_error(gpumock_last_error());
  unsetenv("OCL_ICD_FILENAMES");
}

}  // namespace gpumock::bench
