#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "probe/answers.hpp"
#include "probe/apis.hpp"
#include "probe/opencl_queries.hpp"

namespace gpumock::probe {
namespace {

// By cl_loader_info, which ocl-icd has always had, and Khronos's loader has had since 2022.
std::string opencl_loader_version(const Library& loader) {
  constexpr cl_uint version_query = 2;
  constexpr cl_uint vendor_query = 4;
  const auto get_info = reinterpret_cast<cl_int (*)(cl_uint, size_t, void*, size_t*)>(
      FUNCTION(loader, clGetExtensionFunctionAddress)("clGetICDLoaderInfoOCLICD"));
  if (!get_info) return "Khronos's loader, of unstated version";
  char vendor[128]{};
  char version[128]{};
  get_info(vendor_query, sizeof vendor - 1, vendor, nullptr);
  get_info(version_query, sizeof version - 1, version, nullptr);
  const bool is_ocl_icd = std::string_view(vendor).starts_with("OCL Icd");
  return fmt::format("{} {}", is_ocl_icd ? "ocl-icd" : "Khronos's loader", version);
}

std::vector<std::string> named_icds() {
  const char* named = std::getenv("OCL_ICD_FILENAMES");
  std::istringstream names(named ? named : "");
  std::vector<std::string> libraries;
  for (std::string library; std::getline(names, library, ':');) libraries.push_back(library);
  return libraries;
}

void say_if_unloadable(const std::string& source, const std::string& library) {
  if (library.empty() || dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL)) return;
  say("unloadable",
      fmt::format("{} names a driver that cannot be loaded: {}", source,
                  library.ends_with('\r') ? "loaders take the CR of its CRLF for part of the name"
                                          : dlerror()));
}

// Loaders pass over these in silence.
void say_unloadable_icds() {
  const std::vector<std::string> named = named_icds();
  const char* chosen = std::getenv("OCL_ICD_VENDORS");
  std::error_code error;
  for (const auto& file : std::filesystem::directory_iterator(
           chosen && *chosen != '\0' ? chosen : "/etc/OpenCL/vendors", error)) {
    std::string library;
    if (file.path().extension() == ".icd") std::getline(std::ifstream(file.path()), library);
    if (std::ranges::count(named, library) == 0) say_if_unloadable(file.path(), library);
  }
  for (const std::string& library : named) {
    // Test binaries find the fake by that name alone.
    if (library != "libmock_opencl.so") say_if_unloadable("OCL_ICD_FILENAMES", library);
  }
}

std::vector<ClSubject> find_platforms(const Library& loader) {
  cl_uint count = 0;
  FUNCTION(loader, clGetPlatformIDs)(0, nullptr, &count);
  std::vector<cl_platform_id> handles(count);
  if (count != 0) CALL(loader, clGetPlatformIDs, count, handles.data(), nullptr);
  std::vector<ClSubject> platforms;
  platforms.reserve(count);
  for (cl_platform_id handle : handles) platforms.push_back({&loader, handle});
  return platforms;
}

std::string driver_of(const ClSubject& platform) {
  // Every handle begins with the address of its driver's functions.
  const auto* functions = *reinterpret_cast<cl_icd_dispatch* const*>(platform.platform);
  return file_of(reinterpret_cast<const void*>(functions->clGetDeviceIDs));
}

void describe_platform(const ClSubject& platform) {
  say("driver", driver_of(platform));
  for (const ClSubject& device : platform.devices()) {
    say("device", fmt::format("{} (platform {})", device.text(CL_DEVICE_NAME),
                              platform.text(CL_PLATFORM_NAME)));
  }
}

std::vector<ClSubject> choose_platforms(const std::vector<ClSubject>& all,
                                        const std::string& wanted) {
  const bool is_number = !wanted.empty() && wanted.find_first_not_of("0123456789") == wanted.npos;
  std::vector<ClSubject> chosen;
  std::string choices;
  for (size_t index = 0; index < all.size(); ++index) {
    const std::string name = all[index].text(CL_PLATFORM_NAME);
    choices += fmt::format("{}{} \"{}\"", index == 0 ? "" : ", ", index, name);
    if (is_number ? wanted == std::to_string(index) : !!strcasestr(name.c_str(), wanted.c_str())) {
      chosen.push_back(all[index]);
    }
  }
  if (chosen.empty()) {
    throw Absent(fmt::format("there is no platform \"{}\"; the choices are {}", wanted, choices));
  }
  return chosen;
}

void exercise_compiler(const ClSubject& device, cl_context context) {
  const Library& loader = *device.loader;
  const char* source = "kernel void probe(global int* out) { *out = get_global_id(0); }";
  cl_int code = CL_SUCCESS;
  cl_program program =
      FUNCTION(loader, clCreateProgramWithSource)(context, 1, &source, nullptr, &code);
  check("clCreateProgramWithSource", code);
  code = FUNCTION(loader, clBuildProgram)(program, 0, nullptr, "", nullptr, nullptr);
  if (code == CL_SUCCESS) return;
  if (code == CL_COMPILER_NOT_AVAILABLE) return say("no-compiler", "");
  char log[4096]{};
  const auto get_build_info = FUNCTION(loader, clGetProgramBuildInfo);
  get_build_info(program, device.device, CL_PROGRAM_BUILD_LOG, sizeof log - 1, log, nullptr);
  say("build-error", *log != '\0' ? log : fmt::format("clBuildProgram returned {}", code));
}

void exercise_opencl(const ClSubject& device) {
  const Library& loader = *device.loader;
  cl_context context = device.create_context();
  cl_int code = CL_SUCCESS;
  cl_command_queue queue = FUNCTION(loader, clCreateCommandQueue)(context, device.device, 0, &code);
  check("clCreateCommandQueue", code);
  RoundTrip bytes;
  cl_mem buffer = FUNCTION(loader, clCreateBuffer)(context, CL_MEM_COPY_HOST_PTR, RoundTrip::size,
                                                   &bytes.sent, &code);
  check("clCreateBuffer", code);
  CALL(loader, clEnqueueReadBuffer, queue, buffer, CL_TRUE, 0, RoundTrip::size, &bytes.received, 0,
       nullptr, nullptr);
  bytes.verify();
  exercise_compiler(device, context);
}

}  // namespace

void probe_opencl(Task task, const std::string& platform) {
  const Library loader{"libOpenCL.so.1"};
  say("version", opencl_loader_version(loader));
  std::vector<ClSubject> platforms = find_platforms(loader);
  say_unloadable_icds();
  if (platforms.empty()) throw Absent("the loader finds no platform");
  platforms = choose_platforms(platforms, platform);
  std::ranges::for_each(platforms, describe_platform);
  std::erase_if(platforms, [](const ClSubject& each) { return each.devices().empty(); });
  if (platforms.empty()) throw Absent("no platform has a device");
  if (task == Task::exercise) exercise_opencl(platforms[0].devices()[0]);
  if (task == Task::record) record_opencl(platforms);
}

}  // namespace gpumock::probe
