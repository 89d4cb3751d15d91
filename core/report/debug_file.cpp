#include "core/report/debug_file.hpp"

#include <array>
#include <filesystem>
#include <fstream>
#include <iterator>

namespace gpumock::core {
namespace {

constexpr auto crc_table = [] {
  std::array<std::uint32_t, 256> table{};
  for (std::uint32_t byte = 0; byte < table.size(); ++byte) {
    std::uint32_t crc = byte;
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) != 0 ? 0xEDB88320 : 0);
    table[byte] = crc;
  }
  return table;
}();

std::uint32_t crc_of_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::uint32_t crc = UINT32_MAX;
  for (std::istreambuf_iterator<char> at(file), end; at != end; ++at) {
    crc = crc_table[(crc ^ static_cast<unsigned char>(*at)) & 0xff] ^ (crc >> 8);
  }
  return ~crc;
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
