// Loads the cases, which link the driver, and hands over to them.
#include <dlfcn.h>

#include <cstdio>
#include <filesystem>
#include <string>

#include "suite.hpp"

int main(int argc, char** argv) {
  const auto files =
      std::filesystem::read_symlink("/proc/self/exe").parent_path() / "cuda_conformance_files";
  void* cases = dlopen((files / "cases.so").c_str(), RTLD_LAZY);
  if (!cases) {
    const std::string reason = dlerror();
    const bool no_driver = reason.starts_with("libcu") || reason.starts_with("libnvidia");
    std::printf("%s: %s\n", no_driver ? "skipped: no CUDA driver or runtime" : "error",
                reason.c_str());
    return no_driver ? conformance::exit_skipped : conformance::exit_usage;
  }
  const auto run =
      reinterpret_cast<decltype(&run_cuda_conformance)>(dlsym(cases, "run_cuda_conformance"));
  return run(argc, argv, files.c_str());
}
