#include "device_code/amdgpu/bundle.hpp"

#include <zlib.h>
#include <zstd.h>

#include <algorithm>

#include "core/support/text.hpp"

namespace gpumock::device_code::amdgpu {
namespace {

constexpr std::string_view bundle_magic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr std::string_view compressed_bundle_magic = "CCOB";
constexpr std::string_view spirv_target = "amdgcnspirv";

// Its id follows it.
struct BundleEntryHeader {
  std::uint64_t offset;
  std::uint64_t size;
  std::uint64_t id_size;
};

constexpr std::size_t first_bundle_entry = bundle_magic.size() + sizeof(std::uint64_t);
// Far more than the targets that exist.
constexpr std::uint64_t max_bundle_entries = 4096;

// Then come the bundle's whole size, except in version 1, its size once unpacked, and a hash.
struct CompressionHeader {
  char magic[4];
  std::uint16_t version;
  std::uint16_t method;

  std::size_t size_bytes() const { return version >= 3 ? 8 : 4; }
  std::size_t unpacked_size_offset() const {
    return sizeof *this + (version > 1 ? size_bytes() : 0);
  }
  std::size_t data_offset() const {
    return unpacked_size_offset() + size_bytes() + sizeof(std::uint64_t);
  }
  std::uint64_t size_at(Bytes bundle, std::size_t offset) const {
    const char* what = "the compressed bundle's header";
    return size_bytes() == 8 ? read_at<std::uint64_t>(bundle, offset, what)
                             : read_at<std::uint32_t>(bundle, offset, what);
  }
};

enum Compression : std::uint8_t { zlib_method, zstd_method };

// Each family of processors, and the names of its members.
constexpr std::pair<std::string_view, std::string_view> generic_targets[] = {
    {"gfx9-generic", "gfx900 gfx902 gfx904 gfx906 gfx909 gfx90c"},
    {"gfx9-4-generic", "gfx942 gfx950"},
    {"gfx10-1-generic", "gfx1010 gfx1011 gfx1012 gfx1013"},
    {"gfx10-3-generic", "gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036"},
    {"gfx11-generic", "gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153"},
    {"gfx12-generic", "gfx1200 gfx1201"}};

// "gfx90a:xnack-", from a bundle entry's id or a target triple; empty if it names no AMD device.
std::string target_in(std::string_view id) {
  if (id.ends_with(spirv_target)) return std::string(spirv_target);
  const std::size_t dash = id.find("-gfx");
  const bool is_amd = id.find("amdgcn") != id.npos && dash != id.npos;
  return is_amd ? std::string(id.substr(dash + 1)) : "";
}

enum class Fit : std::uint8_t { none, spirv, family, processor };

// Code that does not mention a feature runs with it on or off.
Fit fit_of(const std::string& code_target, const std::string& device_target) {
  if (code_target == spirv_target) return Fit::spirv;
  const std::vector<std::string> needs = core::split(code_target, ':');
  const std::vector<std::string> has = core::split(device_target, ':');
  if (needs.empty() || has.empty() ||
      !std::all_of(needs.begin() + 1, needs.end(),
                   [&](const std::string& need) { return std::ranges::count(has, need) != 0; }))
    return Fit::none;
  if (needs[0] == has[0]) return Fit::processor;
  for (const auto& [family, members] : generic_targets) {
    if (needs[0] == family &&
        std::ranges::count(core::split(std::string(members), ' '), has[0]) != 0)
      return Fit::family;
  }
  return Fit::none;
}

[[noreturn]] void refuse_targets(const std::vector<std::string>& found, const std::string& target) {
  refuse(codes::no_binary_for_gpu, "the image has nothing for this {} device: it holds {}", target,
         found.empty() ? "no AMD code" : core::join(found, ", "));
}

std::vector<std::byte> decompress(Bytes bundle) {
  const auto header = read_at<CompressionHeader>(bundle, 0, "the compressed bundle's header");
  if (header.version == 0 || header.version > 3 || header.method > zstd_method)
    malformed("the compressed bundle has version {} and method {}", header.version, header.method);
  const std::uint64_t whole =
      header.version > 1 ? header.size_at(bundle, sizeof header) : bundle.size();
  const Bytes data =
      slice(bundle, header.data_offset(), whole - header.data_offset(), "the compressed bundle");
  const std::uint64_t size = header.size_at(bundle, header.unpacked_size_offset());
  // Neither method packs more than this into a byte.
  constexpr std::uint64_t greatest_ratio = 1 << 16;
  if (size > std::min(ReadablePrefix::max_bytes, greatest_ratio * data.size()))
    malformed("the compressed bundle claims to hold {} bytes", size);
  std::vector<std::byte> plain(size);
  uLongf length = size;
  const bool is_whole =
      header.method == zstd_method
          ? ZSTD_decompress(plain.data(), size, data.data(), data.size()) == size
          : uncompress(reinterpret_cast<Bytef*>(plain.data()), &length,
                       reinterpret_cast<const Bytef*>(data.data()), data.size()) == Z_OK &&
                length == size;
  if (!is_whole || !as_text(plain).starts_with(bundle_magic))
    malformed("the compressed bundle is damaged");
  return plain;
}

void cover_compressed_bundle(ReadablePrefix& prefix) {
  CompressionHeader header{};
  if (prefix.read(0, header) && header.version > 1 && prefix.cover(0, header.data_offset()))
    prefix.cover(0, header.size_at(prefix.bytes(), sizeof header));
}

}  // namespace

bool is_bundle(Bytes image) {
  return as_text(image).starts_with(bundle_magic) ||
         as_text(image).starts_with(compressed_bundle_magic);
}

void cover_bundle(ReadablePrefix& prefix) {
  if (as_text(prefix.text(compressed_bundle_magic.size())) == compressed_bundle_magic)
    return cover_compressed_bundle(prefix);
  std::uint64_t count = 0;
  if (!prefix.read(bundle_magic.size(), count) || count > max_bundle_entries) return;
  for (std::uint64_t at = first_bundle_entry; count > 0; --count) {
    BundleEntryHeader entry{};
    if (!prefix.read(at, entry) || !prefix.cover(at + sizeof entry, entry.id_size) ||
        !prefix.cover(entry.offset, entry.size))
      return;
    at += sizeof entry + entry.id_size;
  }
}

std::vector<std::byte> unbundle(Bytes bundle, const std::string& target) {
  if (as_text(bundle).starts_with(compressed_bundle_magic))
    return unbundle(decompress(bundle), target);
  auto count = read_at<std::uint64_t>(bundle, bundle_magic.size(), "the bundle's header");
  if (count > max_bundle_entries) malformed("the bundle claims {} entries", count);
  std::vector<std::string> targets;
  Fit best = Fit::none;
  Bytes code;
  for (std::uint64_t at = first_bundle_entry; count > 0 && best != Fit::processor; --count) {
    const auto entry = read_at<BundleEntryHeader>(bundle, at, "an entry of the bundle");
    std::string its_target =
        target_in(as_text(slice(bundle, at + sizeof entry, entry.id_size, "an entry's id")));
    if (const Fit fit = fit_of(its_target, target); fit > best) {
      best = fit;
      code = slice(bundle, entry.offset, entry.size, "the bundle's code object");
    }
    if (!its_target.empty()) targets.push_back(std::move(its_target));
    at += sizeof entry + entry.id_size;
  }
  if (best == Fit::none) refuse_targets(targets, target);
  return {code.begin(), code.end()};
}

std::string make_bundle(std::string_view code, const std::string& target) {
  const std::string id = "hip-amdgcn-amd-amdhsa--" + target;
  const std::uint64_t numbers[] = {1, first_bundle_entry + sizeof(BundleEntryHeader) + id.size(),
                                   code.size(), id.size()};
  return fmt::format("{}{}{}{}", bundle_magic, as_text(std::as_bytes(std::span(numbers))), id,
                     code);
}

void require_target(std::string_view triple, const std::string& target) {
  const std::string its_target = target_in(triple);
  if (!its_target.empty() && fit_of(its_target, target) == Fit::none)
    refuse_targets({its_target}, target);
}

}  // namespace gpumock::device_code::amdgpu
