#include "core/config/profile.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

constexpr std::uint64_t profile_format_version = 1;
constexpr std::string_view root_profile = "default";
constexpr const char* profile_sections[] = {"opencl", "cuda", "level_zero", "hip"};
constexpr std::size_t max_files_referred_to = 16;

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

bool is_unknown_name(const std::string& name, const std::filesystem::path& as_file) {
  return name.find_first_of("./") == std::string::npos && access(as_file.c_str(), F_OK) != 0;
}

std::string read_profile_file(const std::filesystem::path& path) {
  try {
    return read_text_file(path, "profile");
  } catch (const InputError& error) {
    const std::string stem = path.stem();
    if (!find_built_in(stem) || access(path.c_str(), F_OK) == 0) throw;
    throw InputError(fmt::format("{}; did you mean the built-in \"{}\"?", error.what(), stem));
  }
}

void check_top_level(const Setting& profile) {
  // A later version may have other keys, so its number is the first thing to explain.
  if (const Setting* version = profile.find("version");
      version && version->as_unsigned() != profile_format_version) {
    version->refuse(fmt::format("this gpumock reads profile version {}, not {}",
                                profile_format_version, version->as_unsigned()));
  }
  profile.allow_only({"version", "description", "extends", "opencl", "cuda", "level_zero", "hip"});
  if (!profile.find("version")) {
    profile.refuse(
        fmt::format(R"("version" is missing; add "version": {})", profile_format_version));
  }
}

// Follows the references from one profile to others.
class ProfileLoader {
 public:
  Setting load_built_in(const BuiltInProfile& source) {
    Setting profile = Setting::parse(source.json, std::string(source.name) + ".json");
    if (source.name != root_profile) return completed(std::move(profile));
    // The others extend this one, so it takes their sections as they are written.
    for (const char* api : profile_sections) {
      if (!profile.at(api).is_string()) continue;
      const std::string name = profile.at(api).as_string();
      profile.adopt(Setting::parse(find_built_in(name)->json, name + ".json").at(api));
    }
    return profile;
  }

  Setting load_file(const std::string& path, const std::string& text) {
    open_files_.push_back(path);
    Setting profile = completed(Setting::parse(text, path));
    open_files_.pop_back();
    return profile;
  }

 private:
  Setting completed(Setting profile) {
    check_top_level(profile);
    // A section may name the profile to take it from, rather than repeat it.
    for (const char* api : profile_sections) {
      const Setting* section = profile.find(api);
      if (section && section->is_string()) profile.adopt(load_named_by(*section).at(api));
    }
    const Setting* extends = profile.find("extends");
    return (extends ? load_named_by(*extends) : load_built_in(*find_built_in(root_profile)))
        .overridden_by(profile);
  }

  Setting load_named_by(const Setting& reference) {
    const std::string& name = reference.as_string();
    if (const BuiltInProfile* built_in = find_built_in(name)) return load_built_in(*built_in);
    if (open_files_.empty() || name.empty()) reference.refuse(unknown_profile(name));
    const std::string path = std::filesystem::path(open_files_.back()).replace_filename(name);
    if (is_unknown_name(name, path)) reference.refuse(unknown_profile(name));
    check_no_cycle(reference, path);
    if (++files_referred_to_ > max_files_referred_to) {
      reference.refuse(
          fmt::format("more than {} references to other files", max_files_referred_to));
    }
    std::string text;
    try {
      text = read_profile_file(path);
    } catch (const InputError& error) {
      reference.refuse(error.what());
    }
    return load_file(path, text);
  }

  void check_no_cycle(const Setting& reference, const std::string& path) const {
    const auto earlier = std::ranges::find_if(open_files_, [&](const std::string& open) {
      std::error_code error;
      return std::filesystem::equivalent(open, path, error);
    });
    if (earlier == open_files_.end()) return;
    reference.refuse(fmt::format("the profiles form a cycle: {} -> {}",
                                 join({earlier, open_files_.end()}, " -> "), path));
  }

  std::vector<std::string> open_files_;  // each refers to the next
  std::size_t files_referred_to_ = 0;
};

}  // namespace

bool is_built_in_profile(std::string_view name) { return find_built_in(name) != nullptr; }

Setting load_profile(const std::string& name_or_file) {
  if (const BuiltInProfile* built_in = find_built_in(name_or_file)) {
    return ProfileLoader().load_built_in(*built_in);
  }
  if (is_unknown_name(name_or_file, name_or_file)) throw InputError(unknown_profile(name_or_file));
  return ProfileLoader().load_file(name_or_file, read_profile_file(name_or_file));
}

}  // namespace gpumock::core
