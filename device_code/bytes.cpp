#include "device_code/bytes.hpp"

#include <filesystem>
#include <fstream>

namespace gpumock::device_code {

std::optional<std::vector<std::byte>> read_file(const std::string& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) return std::nullopt;
  std::vector<std::byte> bytes(size);
  if (!std::ifstream(path).read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes))) {
    return std::nullopt;
  }
  return bytes;
}

}  // namespace gpumock::device_code
