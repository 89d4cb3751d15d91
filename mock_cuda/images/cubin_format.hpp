// What a cubin adds to ELF, as `cuobjdump -elf` shows it.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gpumock::cuda::images::cubin {

inline constexpr std::uint16_t kMachine = 190;

// Up to ABI version 7, e_flags has the architecture in byte 0 and the PTX target in byte 2. From
// version 8, the architecture is in byte 1 and the PTX target in a note.
inline constexpr std::uint8_t kOldOsAbi = 0x33;
inline constexpr std::uint8_t kLastOldAbi = 7;
inline constexpr std::uint32_t kOldFlagExact = 0x800;
inline constexpr std::uint32_t kFlagExact = 0x8;

// In a relocatable cubin, variables have a symbol type of their own, and st_other gives the space.
inline constexpr unsigned kRelocatableObject = 13;
inline constexpr unsigned kOtherManaged = 0x04;
inline constexpr unsigned kOtherKernel = 0x10;
inline constexpr unsigned kOtherSpace = 0xe0;
inline constexpr unsigned kSpaceShared = 0x40;
inline constexpr unsigned kSpaceConstant = 0x80;

// The sections .nv.info, .nv.info.KERNEL and .nv.compat are lists of these records.
struct RecordHeader {
  std::uint8_t format;
  std::uint8_t attribute;
  std::uint16_t value;  // in the sized format, the number of bytes that follow
};
inline constexpr std::uint8_t kFormatFlag = 1;
inline constexpr std::uint8_t kFormatSized = 4;

enum Attribute : std::uint8_t {
  kMaxThreads = 0x05,
  kExactTarget = 0x09,  // in .nv.compat
  kRequiredThreads = 0x10,
  kFrameSize = 0x11,
  kStackSize = 0x12,
  kParameter = 0x17,
  kRegisterCount = 0x2f,
  kRequiredCluster = 0x3d,
  kExplicitCluster = 0x3e,
  kLargeParameter = 0x45,
};

struct ParameterRecord {
  std::uint32_t index;
  std::uint16_t ordinal;
  std::uint16_t offset;
  std::uint32_t size;  // the top 14 bits of kParameter's, the low 16 of kLargeParameter's
};

struct FunctionRecord {
  std::uint32_t symbol;
  std::uint32_t value;
};

// From sm_90, a linked kernel's shared section starts with memory that the driver keeps for itself.
constexpr std::size_t reserved_shared_bytes(unsigned architecture) {
  return architecture >= 90 ? 1024 : 0;
}

}  // namespace gpumock::cuda::images::cubin
