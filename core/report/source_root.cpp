#include "core/report/source_root.hpp"

#include "core/support/text.hpp"

namespace gpumock::core {

std::filesystem::path source_root() {
  if (std::string workspace = variable_text("GITHUB_WORKSPACE"); !workspace.empty())
    return workspace;
  std::error_code error;
  std::filesystem::path here = std::filesystem::current_path(error);
  for (auto folder = here; folder.has_relative_path(); folder = folder.parent_path()) {
    if (std::filesystem::exists(folder / ".git", error)) return folder;
  }
  return here;
}

std::filesystem::path path_from(const std::filesystem::path& root, const std::string& file) {
  const std::filesystem::path path = std::filesystem::path(file).lexically_normal();
  const std::filesystem::path relative = path.lexically_relative(root);
  return relative.empty() || *relative.begin() == ".." ? path : relative;
}

}  // namespace gpumock::core
