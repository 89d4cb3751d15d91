#include "engine/plugins.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <pthread.h>
#include <sys/stat.h>

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <shared_mutex>

#include "core/os/guarded_access.hpp"
#include "core/os/libraries.hpp"
#include "core/os/memory_limits.hpp"
#include "core/os/threads.hpp"
#include "core/support/immortal.hpp"
#include "engine/default_arithmetic.hpp"
#include "engine/toolchain.hpp"

// ThreadSanitizer's, if the program has it. They apply to writes too.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" [[gnu::weak, gnu::visibility("default")]] void AnnotateIgnoreReadsBegin(const char* file,
                                                                                   int line);
extern "C" [[gnu::weak, gnu::visibility("default")]] void AnnotateIgnoreReadsEnd(const char* file,
                                                                                 int line);
// NOLINTEND(readability-identifier-naming)

namespace gpumock::engine {
namespace {

constexpr const char* clang_plugin_file = "libgpumock_clang.so";
constexpr const char* llvm_plugin_file = "libgpumock_llvm.so";
// clang recurses on long expressions, which generated programs have.
constexpr std::size_t compiler_stack_bytes = std::size_t{64} << 20;

struct Compilations : std::shared_mutex {};

std::atomic<bool> is_llvm_destroyed = false;

// ThreadSanitizer sees LLVM's calls of the C library but not its atomics, and would report false
// races in the user's program.
class HiddenFromThreadSanitizer {
 public:
  HiddenFromThreadSanitizer() {
    if (AnnotateIgnoreReadsBegin) AnnotateIgnoreReadsBegin(__FILE__, __LINE__);
  }
  HiddenFromThreadSanitizer(const HiddenFromThreadSanitizer&) = delete;
  HiddenFromThreadSanitizer& operator=(const HiddenFromThreadSanitizer&) = delete;
  ~HiddenFromThreadSanitizer() {
    if (AnnotateIgnoreReadsEnd) AnnotateIgnoreReadsEnd(__FILE__, __LINE__);
  }
};

[[gnu::constructor]] void keep_forks_out_of_compiler() {
  core::immortal<Compilations>();
  pthread_atfork([] { core::immortal<Compilations>().lock(); },
                 [] { core::immortal<Compilations>().unlock(); },
                 // The child's thread is not the one that locked it, so only ThreadSanitizer takes
                 // it for unlocked.
                 [] {
                   core::immortal<Compilations>().unlock();
                   new (&core::immortal<Compilations>()) Compilations;
                 });
}

std::string plugin_path(const char* file) { return core::fakes_folder() + '/' + file; }

template <typename Plugin>
const Plugin& open_plugin(const char* file) {
  void* library = dlopen(plugin_path(file).c_str(), RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
  void* make = library ? dlsym(library, "gpumock_plugin") : nullptr;
  if (!make) {
    throw Unavailable{
        fmt::format("gpumock cannot load its compiler, which needs the libraries of LLVM and "
                    "clang " GPUMOCK_LLVM_MAJOR ": {}{}",
                    dlerror(), core::describe_memory_limits())};
  }
  return *reinterpret_cast<const Plugin* (*)()>(make)();
}

}  // namespace

const ClangPlugin& clang_plugin() {
  static const auto& plugin = open_plugin<ClangPlugin>(clang_plugin_file);
  return plugin;
}

const LlvmPlugin& llvm_plugin() {
  static const auto& plugin = open_plugin<LlvmPlugin>(llvm_plugin_file);
  return plugin;
}

std::string run_compiler(const std::function<void()>& work) try {
  const std::shared_lock no_fork(core::immortal<Compilations>());
  if (is_llvm_destroyed)
    return "the process is exiting, and LLVM's static objects are gone; build and launch it once "
           "before";
  bool has_survived = false;
  core::run_with_stack(compiler_stack_bytes, [&] {
    // LLVM folds some constants with the host's arithmetic.
    const DefaultArithmetic arithmetic;
    const HiddenFromThreadSanitizer hidden;
    has_survived = core::run_guarded(work);
  });
  // Each use may have created more of LLVM's static objects. A handler that is registered now runs
  // before those are destroyed.
  std::atexit([] { is_llvm_destroyed = true; });
  return has_survived ? "" : "the compiler crashed on it, which is a fault of gpumock's";
} catch (const Unavailable& unavailable) {
  return unavailable.reason;
} catch (const std::bad_alloc&) {
  return "the host has too little memory for the compiler" + core::describe_memory_limits();
}

const std::string& compiler_identity() {
  static const std::string& identity = *[] {
    const HiddenFromThreadSanitizer hidden;
    auto* text = new std::string;
    for (const std::string& path :
         {plugin_path(clang_plugin_file), plugin_path(llvm_plugin_file), toolchain().llvm_library,
          toolchain().clang_library, toolchain().spirv_translator, toolchain().libclc}) {
      struct stat file {};
      stat(path.c_str(), &file);
      *text += fmt::format("{} {}.{} ", file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
    }
    return text;
  }();
  return identity;
}

}  // namespace gpumock::engine
