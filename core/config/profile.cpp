#include "core/config/profile.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

constexpr std::uint64_t profile_format_version = 1;
constexpr std::string_view root_profile = "default";

const BuiltInProfile* find_built_in(std::string_view name) {
  const auto all = built_in_profiles();
  const auto found = std::ranges::find(all, name, &BuiltInProfile::name);
  return found == all.end() ? nullptr : &*found;
}

std::string unknown_profile(std::string_view name) {
  std::vector<std::string> names;
  for (const auto& profile : built_in_profiles()) names.emplace_back(profile.name);
  return unknown_name("profile", name, names);
}

Setting parse_profile(const std::string& name_or_file) {
  if (const auto* built_in = find_built_in(name_or_file)) {
    return Setting::parse(built_in->json, name_or_file + ".json");
  }
  const bool looks_like_a_name = name_or_file.find_first_of("./") == std::string::npos;
  if (looks_like_a_name && access(name_or_file.c_str(), F_OK) != 0) {
    throw InputError(unknown_profile(name_or_file));
  }
  return Setting::parse(read_text_file(name_or_file, "profile"), name_or_file);
}

}  // namespace

bool is_built_in_profile(std::string_view name) { return find_built_in(name) != nullptr; }

Setting load_profile(const std::string& name_or_file) {
  Setting profile = parse_profile(name_or_file);
  const Setting& version = profile.at("version");
  if (version.as_unsigned() != profile_format_version) {
    version.refuse(fmt::format("this gpumock reads profile version {}, not {}",
                               profile_format_version, version.as_unsigned()));
  }
  profile.allow_only({"version", "description", "extends", "opencl", "cuda", "level_zero", "hip"});
  const bool is_root = name_or_file == root_profile;
  // A section may name the built-in profile to take it from, rather than repeat it.
  for (const char* api : {"opencl", "cuda", "level_zero", "hip"}) {
    const Setting* section = profile.find(api);
    if (!section || !section->is_string()) continue;
    const std::string source = section->as_string();
    if (!is_built_in_profile(source)) section->refuse(unknown_profile(source));
    profile.adopt((is_root ? parse_profile(source) : load_profile(source)).at(api));
  }
  if (is_root) return profile;

  const Setting* extends = profile.find("extends");
  const std::string base = extends ? extends->as_string() : std::string(root_profile);
  if (extends && !is_built_in_profile(base)) extends->refuse(unknown_profile(base));
  return load_profile(base).overridden_by(profile);
}

}  // namespace gpumock::core
