#include "mock_level_zero/native_binary.hpp"

#include <cstring>

namespace gpumock::level_zero {
namespace {

// Then 64-bit words: the number of sources and, for each, that of its constants, their ids and
// values, the size of its SPIR-V, and the SPIR-V.
constexpr std::uint64_t native_magic = 0x31455a4d55504701;

void put_word(std::vector<std::byte>& bytes, std::uint64_t word) {
  const auto view = std::as_bytes(std::span(&word, 1));
  bytes.insert(bytes.end(), view.begin(), view.end());
}

struct WordReader {
  std::span<const std::byte> rest;
  bool ran_out = false;

  std::span<const std::byte> take(std::uint64_t size) {
    ran_out = ran_out || size > rest.size();
    const auto taken = rest.first(ran_out ? 0 : size);
    rest = rest.subspan(taken.size());
    return taken;
  }
  std::uint64_t word() {
    std::uint64_t value = 0;
    const auto bytes = take(sizeof value);
    if (!ran_out) std::memcpy(&value, bytes.data(), sizeof value);
    return value;
  }
};

}  // namespace

std::vector<std::byte> write_native_binary(std::span<const ModuleSource> sources) {
  std::vector<std::byte> bytes;
  put_word(bytes, native_magic);
  put_word(bytes, sources.size());
  for (const ModuleSource& source : sources) {
    put_word(bytes, source.constants.size());
    for (const core::spirv::Specialization& constant : source.constants) {
      put_word(bytes, constant.id);
      put_word(bytes, constant.bits);
    }
    put_word(bytes, source.spirv.size());
    bytes.insert(bytes.end(), source.spirv.begin(), source.spirv.end());
  }
  return bytes;
}

std::optional<std::vector<ModuleSource>> read_native_binary(std::span<const std::byte> bytes) {
  WordReader reader{bytes};
  if (reader.word() != native_magic) return std::nullopt;
  std::vector<ModuleSource> sources;
  for (std::uint64_t left = reader.word(); left > 0 && !reader.ran_out; --left) {
    ModuleSource& source = sources.emplace_back();
    for (std::uint64_t constants = reader.word(); constants > 0 && !reader.ran_out; --constants) {
      source.constants.push_back({static_cast<std::uint32_t>(reader.word()), reader.word()});
    }
    const auto spirv = reader.take(reader.word());
    source.spirv.assign(spirv.begin(), spirv.end());
  }
  if (reader.ran_out || sources.empty()) return std::nullopt;
  return sources;
}

}  // namespace gpumock::level_zero
