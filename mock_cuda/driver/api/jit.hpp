// Reading an image as a call gives it, under that call's compiler options.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mock_cuda/driver/objects/function.hpp"

namespace gpumock::cuda {

class JitOptions {
 public:
  // The arrays must outlast this object, since logs and their sizes are written back into them.
  static Result<JitOptions> read(unsigned count, CUjit_option* names, void** values);

  // Whether PTX can be compiled under these options.
  Result<> check_for_ptx() const;
  // Writes the logs, and fails as the outcome did.
  Result<> conclude(const images::Outcome& outcome) const;

 private:
  struct Log {
    char* buffer = nullptr;
    void** size = nullptr;
    size_t room = 0;

    // The real driver ends the text even in a buffer that has no room.
    size_t written_bytes() const { return room == 0 ? 1 : room; }
    void write(const std::string& text) const;
  };

  Log info_log_;
  Log error_log_;
  void** wall_time_ = nullptr;
  std::optional<unsigned> target_;
  bool asks_for_new_sm3x_ = false;
};

images::Target image_target();

struct GivenImage {
  device_code::Bytes bytes;
  std::vector<std::byte> file;  // holds the bytes, unless the application does
  std::string path;             // of that, or of the program or library that has them
  std::vector<device_code::Bytes> linked_from;
};

// These three release the lock, since an image may be huge.
Result<GivenImage> image_at(const void* image);
Result<GivenImage> read_image_file(const char* path);
images::Outcome load_image(GivenImage image);

}  // namespace gpumock::cuda
