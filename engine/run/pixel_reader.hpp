// Turns the elements of an image into colours, with code that is specialised for their format.
#pragma once

#include "core/sim/pixel.hpp"

namespace gpumock::engine {

// Red, green, blue and alpha, as core::Color has them. It is passed in one register.
using Channels [[gnu::vector_size(16)]] = std::uint32_t;

class PixelReader {
 public:
  explicit PixelReader(const core::PixelFormat& format);

  Channels read(const std::byte* element) const {
    const Channels stored = decode_(element);
    return is_plain_ ? stored | absent_ : rearranged(stored);
  }
  // What lies around an image: all zeros, but opaque if the format has no alpha.
  Channels border() const { return absent_; }

 private:
  Channels rearranged(Channels stored) const;

  core::PixelFormat format_;
  Channels (*decode_)(const std::byte*);  // in the order that they are stored, and then zeros
  Channels absent_{};
  bool is_plain_;
};

}  // namespace gpumock::engine
