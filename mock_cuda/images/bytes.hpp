// What the readers take from core's.
#pragma once

#include "device_code/elf_file.hpp"
#include "mock_cuda/images/rejection.hpp"

namespace gpumock::cuda::images {

using core::images::as_text;
using core::images::before_nul;
using core::images::ElfFile;
using core::images::ElfSection;
using core::images::ElfSymbol;
using core::images::is_elf;
using core::images::read_at;
using core::images::slice;

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

}  // namespace gpumock::cuda::images
