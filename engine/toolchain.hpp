// Where the parts of LLVM are that the engine loads, starts or reads. A wheel has copies of its
// own, which cmake/Wheel.cmake names. Any other installation uses those that it was built with.
#pragma once

#include <unistd.h>

#include <string>

#include "core/os/libraries.hpp"

namespace gpumock::engine {

struct Toolchain {
  std::string llvm_library;
  std::string clang_library;
  std::string clang_resource_folder;
  std::string spirv_translator;
  std::string libclc;
};

// Inline, since the plugins do not link the engine.
inline const Toolchain& toolchain() {
  static const Toolchain& found = *[] {
    const std::string bundled = core::fakes_folder() + "/bundled/";
    if (access(bundled.c_str(), F_OK) != 0) {
      return new Toolchain{GPUMOCK_LLVM_LIBRARY, GPUMOCK_CLANG_LIBRARY, GPUMOCK_CLANG_RESOURCE_DIR,
                           GPUMOCK_SPIRV_TRANSLATOR, GPUMOCK_LIBCLC};
    }
    return new Toolchain{bundled + "libLLVM-" GPUMOCK_LLVM_MAJOR ".so.1",
                         bundled + "libclang-cpp.so." GPUMOCK_LLVM_MAJOR, bundled + "clang",
                         bundled + "llvm-spirv", bundled + "libclc.bc"};
  }();
  return found;
}

}  // namespace gpumock::engine
