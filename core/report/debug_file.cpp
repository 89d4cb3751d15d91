#include "core/report/debug_file.hpp"

#include <zlib.h>

#include <filesystem>
#include <fstream>
#include <vector>

namespace gpumock::core {
namespace {

std::uint32_t crc_of_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::vector<char> block(std::size_t{1} << 16);
  uLong crc = 0;
  while (file.read(block.data(), std::ssize(block)).gcount() > 0) {
    crc = crc32_z(crc, reinterpret_cast<const Bytef*>(block.data()), file.gcount());
  }
  return crc;
}

}  // namespace

std::string linked_debug_file(const std::string& library, const std::string& link,
                              std::uint32_t checksum) {
  const std::string folder = library.substr(0, library.rfind('/') + 1);
  for (const std::string& place : {folder, folder + ".debug/", "/usr/lib/debug" + folder}) {
    std::string path = place + link;
    std::error_code error;
    if (path != library && std::filesystem::is_regular_file(path, error) &&
        crc_of_file(path) == checksum)
      return path;
  }
  return {};
}

}  // namespace gpumock::core
