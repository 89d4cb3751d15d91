#include "mock_opencl/compiler/libclang.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <filesystem>
#include <map>
#include <memory>
#include <vector>

#include "mock_opencl/compiler/text.hpp"

namespace gpumock::opencl::compiler {
namespace {

constexpr int oldest_clang = 14;
constexpr int newest_clang = 22;

std::vector<std::string> usual_library_names() {
  std::vector<std::string> names;
  for (int major = newest_clang; major >= oldest_clang; --major) {
    const std::string version = std::to_string(major);
    names.push_back(concat("libclang-", version, ".so.1"));  // Debian, Ubuntu
    names.push_back(concat("libclang-", version, ".so.", version));
    names.push_back(concat("libclang.so.", version, ".1"));  // Fedora
    names.push_back(concat("libclang.so.", version));
  }
  // LLVM's own builds and conda's keep the soname of version 13.
  names.insert(names.end(), {"libclang.so.13", "libclang.so.1", "libclang.so"});
  if (const char* prefix = std::getenv("CONDA_PREFIX")) {
    names.push_back(concat(prefix, "/lib/libclang.so.13"));
  }
  return names;
}

// Returns the name of a function that the library lacks, or null.
const char* bind_functions(void* handle, Libclang& clang) {
#define GPUMOCK_BIND(name)                                                            \
  clang.name = reinterpret_cast<decltype(clang.name)>(dlsym(handle, "clang_" #name)); \
  if (clang.name == nullptr) return "clang_" #name;
  GPUMOCK_LIBCLANG_FUNCTIONS(GPUMOCK_BIND)
#undef GPUMOCK_BIND
  return nullptr;
}

// "15.0.6" of "Debian clang version 15.0.6-4".
std::string version_of(const Libclang& clang) {
  const std::string banner = clang.take(clang.getClangVersion());
  const auto begin = banner.find_first_of("0123456789", banner.find("version "));
  if (begin == std::string::npos) return {};
  return banner.substr(begin, banner.find_first_not_of("0123456789.", begin) - begin);
}

// Headers of another version may use what this library does not understand, so only folders named
// after its own version count.
std::string find_header_folder(const Libclang& clang, const std::string& version) {
  Dl_info library{};
  if (dladdr(reinterpret_cast<void*>(clang.createIndex), &library) == 0) return {};
  std::error_code ignored;
  const std::string folder = std::filesystem::canonical(library.dli_fname, ignored).parent_path();
  const std::string major = version.substr(0, version.find('.'));
  const std::string roots[] = {folder, concat(folder, "/../lib"),
                               concat(folder, "/../llvm-", major, "/lib"), concat(folder, "/..")};
  for (const std::string& root : roots) {
    for (const std::string& name : {version, major}) {
      const std::string headers = concat(root, "/clang/", name, "/include");
      if (std::filesystem::exists(headers + "/opencl-c-base.h", ignored)) {
        return std::filesystem::canonical(headers, ignored);
      }
    }
  }
  return {};
}

// Creating an index installs libclang's handlers for SIGSEGV, SIGABRT and others. Turning crash
// recovery off puts the application's back, and a library gets only this one index.
void create_index(Libclang& clang) {
  clang.index = clang.createIndex(/*excludeDeclarationsFromPCH=*/0, /*displayDiagnostics=*/0);
  clang.toggleCrashRecovery(0);
}

OpenedLibclang adopt_library(void* handle, const std::string& name) {
  auto clang = std::make_unique<Libclang>();
  if (const char* missing = bind_functions(handle, *clang)) {
    return {nullptr, concat(name, " is not a usable libclang: it lacks ", missing, ".")};
  }
  const std::string version = version_of(*clang);
  const std::string major = version.substr(0, version.find('.'));
  if (std::strtol(major.c_str(), nullptr, 10) < oldest_clang) {
    return {nullptr, concat(name, " is libclang ", version, ", which is too old.")};
  }
  clang->header_folder = find_header_folder(*clang, version);
  if (clang->header_folder.empty()) {
    return {nullptr,
            concat(name, " was found, but not its header lib/clang/", major,
                   "/include/opencl-c-base.h. Install libclang-common-", major,
                   "-dev (Debian, Ubuntu), clang-libs (Fedora) or clang-", major, " (conda).")};
  }
  create_index(*clang);
  return {clang.release(), {}};
}

// A library is never closed: LLVM does not support being unloaded.
void* load_privately(const std::string& name) {
  return dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL);
}

OpenedLibclang open_named_library(const std::string& path) {
  if (void* handle = load_privately(path)) return adopt_library(handle, path);
  return {nullptr, concat("cannot open ", path, ": ", dlerror())};
}

OpenedLibclang search_for_library() {
  std::string first_problem;
  for (const std::string& name : usual_library_names()) {
    void* handle = load_privately(name);
    if (handle == nullptr) continue;
    OpenedLibclang opened = adopt_library(handle, name);
    if (opened.library != nullptr) return opened;
    if (first_problem.empty()) first_problem = opened.problem;
  }
  return {nullptr, first_problem.empty() ? "libclang was not found." : first_problem};
}

}  // namespace

std::string Libclang::take(CXString string) const {
  const char* text = getCString(string);
  std::string copy = text != nullptr ? text : "";
  disposeString(string);
  return copy;
}

OpenedLibclang open_libclang(const std::string& path) {
  struct Cache {
    std::mutex mutex;
    std::map<std::string, OpenedLibclang> by_path;
  };
  // Never destroyed: applications build programs from static destructors.
  static auto& cache = *new Cache;

  const std::lock_guard lock{cache.mutex};
  if (const auto known = cache.by_path.find(path); known != cache.by_path.end())
    return known->second;
  OpenedLibclang opened = path.empty() ? search_for_library() : open_named_library(path);
  if (opened.library == nullptr) {
    opened.problem +=
        "\ngpumock checks OpenCL C with libclang 14 or later. Install libclang-dev (Debian, "
        "Ubuntu), clang-libs (Fedora) or libclang13 and clang (conda), or set GPUMOCK_LIBCLANG to "
        "the path of the library.";
  }
  return cache.by_path[path] = opened;
}

}  // namespace gpumock::opencl::compiler
