// What a cubin adds to ELF, as `cuobjdump -elf` shows it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace gpumock::device_code::cuda::cubin {

// Only the cubins that gpumock links have such sections: one for each input's PTX.
inline constexpr const char* ptx_section = ".gpumock.ptx";
// One that was compiled with -lineinfo or -G has its PTX here, with a zero for each end of a line.
inline constexpr const char* debug_ptx_section = ".nv_debug_ptx_txt";

inline constexpr std::uint16_t elf_machine = 190;

// Up to ABI version 7, e_flags has the architecture in byte 0 and the PTX target in byte 2. From
// version 8, the architecture is in byte 1 and the PTX target in a note.
inline constexpr std::uint8_t old_os_abi = 0x33;
inline constexpr std::uint8_t last_old_abi = 7;
inline constexpr std::uint32_t old_flag_exact = 0x800;
inline constexpr std::uint32_t flag_exact = 0x8;

// In a relocatable cubin, variables have a symbol type of their own, and st_other gives the space.
inline constexpr unsigned relocatable_object = 13;
inline constexpr unsigned other_managed = 0x04;
inline constexpr unsigned other_kernel = 0x10;
inline constexpr unsigned other_space = 0xe0;
inline constexpr unsigned space_shared = 0x40;
inline constexpr unsigned space_constant = 0x80;

// The sections .nv.info, .nv.info.KERNEL and .nv.compat are lists of these records.
struct RecordHeader {
  std::uint8_t format;
  std::uint8_t attribute;
  std::uint16_t value;  // in the sized format, the number of bytes that follow
};
inline constexpr std::uint8_t format_flag = 1;
inline constexpr std::uint8_t format_sized = 4;

enum Attribute : std::uint8_t {
  max_threads_record = 0x05,
  exact_target_record = 0x09,  // in .nv.compat
  required_threads_record = 0x10,
  frame_size_record = 0x11,
  stack_size_record = 0x12,
  parameter_record = 0x17,
  register_count_record = 0x2f,
  required_cluster_record = 0x3d,
  explicit_cluster_record = 0x3e,
  large_parameter_record = 0x45,
};

struct ParameterRecord {
  std::uint32_t index;
  std::uint16_t ordinal;
  std::uint16_t offset;
  std::uint32_t
      size;  // the top 14 bits of parameter_record's, the low 16 of large_parameter_record's
};

using ExtentsRecord = std::array<std::uint32_t, 3>;

struct FunctionRecord {
  std::uint32_t symbol;
  std::uint32_t value;
};

// From sm_90, a linked kernel's shared section starts with memory that the driver keeps for itself.
constexpr std::size_t reserved_shared_bytes(unsigned architecture) {
  return architecture >= 90 ? 1024 : 0;
}

}  // namespace gpumock::device_code::cuda::cubin
