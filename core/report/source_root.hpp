// CI services know a file by its path in the repository.
#pragma once

#include <filesystem>
#include <string>

namespace gpumock::core {

// GITHUB_WORKSPACE, or else the checkout that holds the current folder, or else that folder.
std::filesystem::path source_root();
// Relative to `root` if the file lies under it.
std::filesystem::path path_from(const std::filesystem::path& root, const std::string& file);

}  // namespace gpumock::core
