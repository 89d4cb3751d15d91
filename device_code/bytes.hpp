// Bounds-checked access to an image of device code, which may have any alignment.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "device_code/refusal.hpp"

namespace gpumock::device_code {

using Bytes = std::span<const std::byte>;

// Nothing if it cannot be read.
std::optional<std::vector<std::byte>> read_file(const std::string& path);

inline Bytes slice(Bytes bytes, std::uint64_t offset, std::uint64_t size, const char* what) {
  if (offset > bytes.size() || size > bytes.size() - offset) {
    malformed("{} is cut off: it takes {} bytes at offset {}, but the data ends at {}", what, size,
              offset, bytes.size());
  }
  return bytes.subspan(offset, size);
}

template <class T>
T read_at(Bytes bytes, std::uint64_t offset, const char* what) {
  T value;
  std::memcpy(&value, slice(bytes, offset, sizeof(T), what).data(), sizeof(T));
  return value;
}

inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline std::string_view before_nul(Bytes bytes) {
  const std::string_view text = as_text(bytes);
  return text.substr(0, text.find('\0'));
}

}  // namespace gpumock::device_code
