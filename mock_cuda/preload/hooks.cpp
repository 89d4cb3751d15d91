// The library that `gpumock run` preloads into every process. It uses only the C library.
#include <dlfcn.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "mock_cuda/preload/clang_flags.hpp"
#include "mock_cuda/preload/jit_options.hpp"
#include "mock_cuda/preload/nvcc_flags.hpp"
#include "mock_cuda/preload/python_bindings.hpp"
#include "mock_cuda/preload/redirect.hpp"

namespace gpumock::preload {
namespace {

void redirect_unless_real(const LoadedObject& object) {
  const int error = errno;
  const char* driver = std::getenv("GPUMOCK_DRIVER");
  if (!driver || !std::strstr(driver, "real")) {
    redirect_runtime(object);
    redirect_python_bindings(object);
    keep_ptx_in_jit_compilers(object);
  }
  errno = error;
}

// The harness opens this library if it was not preloaded. Whatever dlopen has loaded comes after
// the dynamic linker itself.
bool came_with_program() {
  const auto own_code = reinterpret_cast<ElfW(Addr)>(&came_with_program);
  const auto first = find_loaded_object([&](const LoadedObject& object) {
    return object.has_code_at(own_code, 1) ||
           (!object.is_executable() && object.base == _r_debug.r_ldbase);
  });
  return first && first->has_code_at(own_code, 1);
}

// It runs before the executable's constructors. The executable's own _init would be no sure hook:
// -pg gives it a __gmon_start__ of its own, and some linkers drop the weak reference.
[[gnu::constructor]] void prepare_executable(int count, char** arguments) {
  if (!came_with_program()) return;
  if (const char* device = std::getenv("GPUMOCK_PTX_ARCHITECTURE"); device && *device) {
    const std::string_view program = program_invocation_short_name;
    const std::span<char* const> command(arguments, count);
    if (program == "nvcc") keep_ptx_in_nvcc(command, std::atoi(device));
    if (program.find("clang") != program.npos) keep_ptx_in_clang(command);
  }
  if (const auto program =
          find_loaded_object([](const LoadedObject& /*object*/) { return true; })) {
    redirect_unless_real(*program);
  }
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

// Each library's _init calls this, if anything defines it, just before the library's constructors.
void __gmon_start__() {
  const auto caller = reinterpret_cast<ElfW(Addr)>(__builtin_return_address(0));
  const auto object =
      find_loaded_object([&](const LoadedObject& each) { return each.has_code_at(caller, 1); });
  if (object && !object->is_executable()) redirect_unless_real(*object);
}

// AddressSanitizer refuses to start behind a preloaded library, which might replace malloc.
// ASAN_OPTIONS says the same, but a script may overwrite that.
const char* __asan_default_options() { return "verify_asan_link_order=0"; }

// For the harness, which must restart a program whose runtime came before this library.
bool gpumock_finds_nvidias_runtime() { return find_loaded_object(has_nvidias_runtime).has_value(); }
}
#pragma GCC visibility pop

}  // namespace gpumock::preload
