#include "device_code/cuda/fatbin.hpp"

#include <lz4.h>
#include <zstd.h>

#include <algorithm>
#include <tuple>

namespace gpumock::device_code::cuda::fatbin {
namespace {

struct EntryHeader {
  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t header_bytes;
  std::uint64_t padded_bytes;
  std::uint32_t compressed_bytes;
  std::uint32_t options_offset;
  std::uint32_t code_version;
  std::uint32_t architecture;
  std::uint32_t name_offset;
  std::uint32_t name_bytes;
  std::uint64_t flags;
  std::uint64_t reserved;
  std::uint64_t expanded_bytes;
};

constexpr std::uint16_t kind_ptx = 1, kind_cubin = 2;
constexpr std::uint64_t flag_lz4 = 0x2000, flag_zstd = 0x8000;
constexpr std::uint64_t flag_exact = 0x100000, flag_family = 0x200000;
constexpr std::uint64_t max_expanded_bytes = std::uint64_t{1} << 30;

Entry to_entry(const EntryHeader& header, Bytes payload) {
  Entry entry{.kind = header.kind == kind_ptx ? Entry::Kind::ptx : Entry::Kind::cubin,
              .architecture = {header.architecture},
              .compression = Entry::Compression::none,
              .stored = payload,
              .expanded_bytes = header.expanded_bytes};
  if ((header.flags & flag_family) != 0) entry.architecture.scope = Architecture::Scope::family;
  if ((header.flags & flag_exact) != 0) entry.architecture.scope = Architecture::Scope::exact;
  if ((header.flags & flag_lz4) != 0) entry.compression = Entry::Compression::lz4;
  if ((header.flags & flag_zstd) != 0) entry.compression = Entry::Compression::zstd;
  if (entry.compression != Entry::Compression::none)
    entry.stored = slice(payload, 0, header.compressed_bytes, "a compressed fatbin entry");
  return entry;
}

bool expand_lz4(const Entry& entry, std::vector<std::byte>& output) {
  constexpr std::size_t best_ratio = 255;
  if (entry.stored.size() > max_expanded_bytes ||
      entry.expanded_bytes > best_ratio * entry.stored.size())
    return false;
  output.resize(entry.expanded_bytes);
  const int size = static_cast<int>(output.size());
  return LZ4_decompress_safe(as_text(entry.stored).data(), reinterpret_cast<char*>(output.data()),
                             static_cast<int>(entry.stored.size()), size) == size;
}

// The output grows as it is produced, since the header's size may be garbage.
bool expand_zstd(const Entry& entry, std::vector<std::byte>& output) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                     ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_inBuffer in{entry.stored.data(), entry.stored.size(), 0};
  ZSTD_outBuffer out{};
  while (out.pos == out.size && out.size <= entry.expanded_bytes) {
    output.resize(std::min(2 * out.size + 16 * in.size, entry.expanded_bytes) + 1);
    out = {output.data(), output.size(), out.pos};
    const std::size_t remaining = ZSTD_decompressStream(context.get(), &out, &in);
    if (ZSTD_isError(remaining) != 0) return false;
    if (remaining == 0) {
      output.resize(out.pos);
      return out.pos == entry.expanded_bytes;
    }
  }
  return false;
}

}  // namespace

std::vector<Entry> entries(Bytes image) {
  if (!is_fatbin(image)) malformed("the data lacks a fatbin's magic number");
  const auto header = read_at<Header>(image, 0, "the fatbin's header");
  if (header.version != 1 || header.header_bytes < sizeof(Header)) {
    malformed("the fatbin's header is damaged: version {}, {} bytes", header.version,
              header.header_bytes);
  }
  std::vector<Entry> found;
  for (Bytes rest = slice(image, header.header_bytes, header.content_bytes, "the fatbin");
       !rest.empty();) {
    const auto entry = read_at<EntryHeader>(rest, 0, "a fatbin entry's header");
    if (entry.header_bytes < sizeof(EntryHeader)) {
      malformed("a fatbin entry's header has {} bytes; is the fatbin cut off?", entry.header_bytes);
    }
    const Bytes payload = slice(rest, entry.header_bytes, entry.padded_bytes, "a fatbin entry");
    if (entry.kind == kind_ptx || entry.kind == kind_cubin)
      found.push_back(to_entry(entry, payload));
    rest = rest.subspan(entry.header_bytes + payload.size());
  }
  return found;
}

const Entry* choose(const std::vector<Entry>& entries, const Target& target) {
  const auto rank = [](const Entry& entry) {
    return std::tuple(entry.kind, entry.architecture.number, entry.architecture.scope);
  };
  const Entry* best = nullptr;
  for (const Entry& entry : entries) {
    const bool is_usable = entry.kind == Entry::Kind::cubin
                               ? entry.architecture.binary_runs_on(target.architecture)
                               : entry.architecture.ptx_compiles_for(target.architecture);
    if (is_usable && (best == nullptr || rank(entry) > rank(*best))) best = &entry;
  }
  return best;
}

std::string closest_ptx(std::vector<Entry> entries, const Target& target) {
  std::erase_if(entries, [](const Entry& entry) { return entry.kind != Entry::Kind::ptx; });
  const Entry* entry = choose(entries, target);
  if (entry == nullptr && target.takes_newer_ptx && !entries.empty()) {
    entry = &*std::ranges::min_element(entries, {},
                                       [](const Entry& one) { return one.architecture.number; });
  }
  std::vector<std::byte> storage;
  return entry ? std::string(before_nul(expand(*entry, storage))) : "";
}

Bytes expand(const Entry& entry, std::vector<std::byte>& storage) {
  if (entry.compression == Entry::Compression::none) return entry.stored;
  const auto method = entry.compression == Entry::Compression::lz4 ? expand_lz4 : expand_zstd;
  if (entry.expanded_bytes > max_expanded_bytes || !method(entry, storage)) {
    malformed("the fatbin's entry for {} does not expand to its {} bytes",
              entry.architecture.name(), entry.expanded_bytes);
  }
  return storage;
}

}  // namespace gpumock::device_code::cuda::fatbin
