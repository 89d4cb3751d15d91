// Tracks the *undefined* bytes of one storage. Such a byte is either *unwritten*, or *derived*: a
// kernel has computed or copied it from unwritten bytes.
//
// Unwritten bytes hold zeros here, but anything on a GPU. So each undefined byte also has a
// *difference*: the bits that would flip if the unwritten bytes had held garbage.
#pragma once

#include <map>
#include <memory>
#include <span>

#include "core/order/byte_set.hpp"
#include "core/report/findings.hpp"

namespace gpumock::core {

// Where a kernel has read the unwritten bytes that others were derived from.
struct UnwrittenRead {
  std::string deed;  // "work-item 3 of kernel "sum" reads 4 bytes at offset 12 of ..."
  Evidence in_kernel;
  SiteId launched = no_site;
  SiteId created = no_site;
  bool were_zeros = true;  // a pool's block holds what its last user has left
  // The bytes were written, but the host has changed its own copy of them: see host_copies.hpp.
  bool is_hosts_change = false;
};

enum class Garbage : std::uint8_t {
  // Odd numbers of every type, and no infinity. They vary, so that two of them do not cancel.
  large,
  greatest,  // INT32_MAX, which is a NaN as a float
  ones       // the integer 1, which looks like a flag that is set
};

// The difference of an unwritten byte.
constexpr std::byte garbage_at(std::size_t offset, Garbage kind) {
  if (kind == Garbage::large)
    return static_cast<std::byte>(0x51 + 2 * (offset * 0x9e37'79b9'7f4a'7c15 >> 61));
  return static_cast<std::byte>((kind == Garbage::greatest ? INT32_MAX : 1) >> offset % 4 * 8);
}

// It needs the machine's lock.
class UndefinedBytes {
 public:
  using Origin = std::shared_ptr<const UnwrittenRead>;

  UndefinedBytes(std::size_t size, bool are_unwritten);

  bool empty() const { return undefined_pages_ == 0; }
  void define(ByteRange range) { set(range, false); }
  void unwrite(ByteRange range) { set(range, true); }
  // Marks bytes as derived from `origin`. Bytes with a difference of 0 become defined instead.
  void derive(std::size_t offset, std::span<const std::byte> differences, const Origin& origin);
  // Changes the origin of the derived bytes in `range`.
  void blame(ByteRange range, const Origin& origin);
  // Copies the state of `source`'s bytes at `from` to `range`. The two may overlap.
  void copy(ByteRange range, const UndefinedBytes& source, std::size_t from);

  // Sets `bits` to the page's undefined bytes. Returns false, and leaves it alone, if there are
  // none.
  bool find_in_page(std::size_t index, ByteSet::Bits& bits) const;
  // Applies the differences to a copy of the page.
  void disturb_page(std::size_t index, std::byte* copy, Garbage kind) const;
  // Null unless the byte is derived.
  Origin origin_of(std::size_t offset) const;
  // The first derived byte in `range` that cannot be padding. `values` are the storage's bytes.
  std::optional<std::size_t> first_result_in(ByteRange range, const std::byte* values) const;

 private:
  static constexpr std::size_t page_bytes = ByteSet::page_bytes;

  struct Derived {
    std::array<std::byte, page_bytes> differences{};  // 0 for a byte that is not derived
    std::array<std::uint8_t, page_bytes> origin_numbers{};
    std::vector<Origin> origins;

    void set_origin(ByteRange part, const Origin& origin);
  };

  struct MixedPage {
    ByteSet::Bits undefined{};
    std::unique_ptr<Derived> derived;
  };

  void set(ByteRange range, bool is_unwritten);
  void set_whole_page(std::size_t index, bool is_unwritten);
  MixedPage& mixed_page(std::size_t index);
  void drop_if_defined(std::size_t index, const MixedPage& page);
  template <typename Visit>
  void for_each_derived(ByteRange range, Visit visit) const;

  std::size_t size_;
  std::vector<bool> has_undefined_;  // by page; all of its bytes are unwritten unless it is mixed
  std::size_t undefined_pages_;
  std::map<std::size_t, MixedPage> mixed_;
};

}  // namespace gpumock::core
