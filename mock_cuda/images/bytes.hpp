// Bounds-checked access to an image, which may have any alignment.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "mock_cuda/images/rejection.hpp"

namespace gpumock::cuda::images {

inline Bytes slice(Bytes bytes, std::uint64_t offset, std::uint64_t size, const char* what) {
  if (offset > bytes.size() || size > bytes.size() - offset) {
    reject(CUDA_ERROR_INVALID_IMAGE,
           "{} is cut off: it takes {} bytes at offset {}, but the data ends at {}", what, size,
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

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

}  // namespace gpumock::cuda::images
