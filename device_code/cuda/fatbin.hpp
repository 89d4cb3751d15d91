// A fatbin holds one program as cubins and PTX for several architectures.
#pragma once

#include "device_code/cuda/architecture.hpp"
#include "device_code/cuda/images.hpp"

namespace gpumock::device_code::cuda::fatbin {

struct Header {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_bytes;
  std::uint64_t content_bytes;
};

inline bool is_fatbin(Bytes image) { return as_text(image).starts_with("\x50\xed\x55\xba"); }

// What the CUDA runtime registers in place of the fatbin itself.
struct Wrapper {
  std::uint32_t magic;
  std::uint32_t version;
  const void* fatbin;
  const void* linked_fatbins;  // in version 2: the linker's inputs, and then a null
};

inline bool is_wrapper(Bytes image) { return as_text(image).starts_with("\xb1\x43\x62\x46"); }

struct Entry {
  enum class Kind { ptx, cubin };
  enum class Compression { none, lz4, zstd };

  Kind kind;
  Architecture architecture;
  Compression compression;
  Bytes stored;
  std::uint64_t expanded_bytes;
};

// The PTX and cubin entries. Other kinds, such as LTO IR, are left out.
std::vector<Entry> entries(Bytes image);

// The closest cubin that runs on the device, or else the newest PTX that compiles for it.
const Entry* choose(const std::vector<Entry>& entries, const Target& target);

// The text of the newest that compiles for the device, or else of the oldest, if the target takes
// that. Empty if there is none.
std::string closest_ptx(std::vector<Entry> entries, const Target& target);

// The result may point into `storage`.
Bytes expand(const Entry& entry, std::vector<std::byte>& storage);

}  // namespace gpumock::device_code::cuda::fatbin
