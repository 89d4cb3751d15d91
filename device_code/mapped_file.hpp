#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace gpumock::device_code {

// It has no bytes if the file cannot be read.
class MappedFile {
 public:
  explicit MappedFile(const std::string& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::span<const std::byte> bytes() const { return bytes_; }

 private:
  std::span<std::byte> bytes_;
};

}  // namespace gpumock::device_code
