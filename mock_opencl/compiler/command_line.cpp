#include "mock_opencl/compiler/command_line.hpp"

#include "mock_opencl/compiler/text.hpp"

namespace gpumock::opencl::compiler {
namespace {

using Arguments = std::vector<std::string>;

constexpr const char* prelude_name = "<extensions>";

// Feature macros exist from OpenCL C 3.0 on.
std::vector<std::string> extensions_and_features(const Target& target, unsigned language_version) {
  std::vector<std::string> names = target.extensions;
  if (language_version < 300) return names;
  names.insert(names.end(), target.features.begin(), target.features.end());

  // The specification makes these extensions and features imply each other, and clang insists.
  for (const char* twin : {"fp64", "3d_image_writes"}) {
    const std::string extension = concat("cl_khr_", twin);
    const std::string feature = concat("__opencl_c_", twin);
    if (contains(names, extension) == contains(names, feature)) continue;
    names.push_back(contains(names, extension) ? feature : extension);
  }
  return names;
}

void describe_target(Arguments& arguments, const Target& target, unsigned language_version) {
  // SPIR gives the type layout of a 64-bit device. But where __SPIR__ is defined, clang's header
  // claims every extension that it knows.
  arguments.insert(arguments.end(), {"-U__SPIR__", "-U__SPIR64__", "-U__SPIR", "-U__SPIR64",
                                     "-U__IMAGE_SUPPORT__", "-U__opencl_c_int64"});
  arguments.push_back("-D__OPENCL_VERSION__=" + std::to_string(target.device_version));
  if (target.has_images) arguments.emplace_back("-D__IMAGE_SUPPORT__=1");

  std::string switches = "-cl-ext=-all";
  for (const std::string& name : extensions_and_features(target, language_version)) {
    switches += ",+" + name;
    arguments.push_back("-D" + name);  // clang defines only those that it knows
  }
  arguments.insert(arguments.end(), {switches, "-include", prelude_name});
}

void choose_warnings(Arguments& arguments, const Options& options) {
  if (options.no_warnings) arguments.emplace_back("-w");
  if (options.warnings_are_errors && !options.no_warnings) {
    arguments.emplace_back("-Werror");
  } else {
    // Drivers that are built on an older clang only warn of it.
    arguments.emplace_back("-Wno-error=int-conversion");
  }
}

void add_include_folder(Arguments& arguments, const std::string& folder) {
  // To clang, a leading '-', '=' or '@' means something other than a folder.
  const bool is_ambiguous = contains(std::string_view{"-=@"}, folder.front());
  arguments.push_back(concat(is_ambiguous ? "-I./" : "-I", folder));
}

}  // namespace

std::vector<std::string> clang_arguments(const Options& options, const Target& target) {
  Arguments arguments = {"-cl-std=CL" + language_version_name(options.language_version)};
  describe_target(arguments, target, options.language_version);
  choose_warnings(arguments, options);
  if (options.single_precision_constants) arguments.emplace_back("-cl-single-precision-constant");
  if (options.argument_info) arguments.emplace_back("-cl-kernel-arg-info");
  if (options.uniform_work_groups) arguments.emplace_back("-cl-uniform-work-group-size");
  if (options.fast_relaxed_math) arguments.emplace_back("-D__FAST_RELAXED_MATH__=1");
  for (const std::string& macro : options.macros) arguments.push_back("-D" + macro);
  for (const std::string& folder : options.include_folders) add_include_folder(arguments, folder);
  add_include_folder(arguments, ".");
  return arguments;
}

std::string feature_conflict(const Target& target, unsigned language_version) {
  constexpr std::pair<const char*, const char*> prerequisites[] = {
      {"__opencl_c_3d_image_writes", "__opencl_c_images"},
      {"__opencl_c_read_write_images", "__opencl_c_images"},
      {"__opencl_c_pipes", "__opencl_c_generic_address_space"},
      {"__opencl_c_device_enqueue", "__opencl_c_generic_address_space"},
      {"__opencl_c_device_enqueue", "__opencl_c_program_scope_global_variables"}};
  const std::vector<std::string> names = extensions_and_features(target, language_version);
  for (const auto& [feature, prerequisite] : prerequisites) {
    if (contains(names, feature) && !contains(names, prerequisite)) {
      return concat("the device has ", feature, ", which needs ", prerequisite);
    }
  }
  return {};
}

// Otherwise clang warns when a program enables an extension that only the device knows.
Header extension_prelude(const Target& target) {
  Header prelude{prelude_name};
  for (const std::string& name : target.extensions) {
    const std::string pragma = "#pragma OPENCL EXTENSION " + name;
    prelude.text += concat(pragma, " : begin\n", pragma, " : end\n");
  }
  return prelude;
}

}  // namespace gpumock::opencl::compiler
