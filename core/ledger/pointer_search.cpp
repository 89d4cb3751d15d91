#include "core/ledger/pointer_search.hpp"

#include <algorithm>
#include <array>
#include <bitset>
#include <cstring>
#include <unordered_map>

#include "core/ledger/handles.hpp"
#include "core/ledger/real_handles.hpp"
#include "core/os/address_space.hpp"
#include "core/os/guarded_access.hpp"
#include "core/os/heap_blocks.hpp"
#include "core/os/python_exit.hpp"
#include "core/os/roots.hpp"
#include "core/support/blocks.hpp"
#include "core/support/checked_math.hpp"

namespace gpumock::core {
namespace {

// A kept allocation may be a table of others. Reading all of it would bring every page in.
constexpr std::size_t searched_bytes_of_region = std::size_t{1} << 20;

struct SoughtObject {
  const Object* object;
  MemorySpan addresses;
  std::uintptr_t furthest_end;  // of this and all before it, since a mapping may lie in a region
  std::uint32_t missing_pointers;
  bool is_region;
};

// Quickly rules out most words that are no address. Frameworks have a gigabyte of such data.
class AddressSieve {
 public:
  void add(MemorySpan span) {
    for (std::uintptr_t at = span.begin >> granule_bits; at <= (span.end - 1) >> granule_bits; ++at)
      has_granule_[at % slots] = true;
    highest_ = std::max(highest_, (span.end - 1) >> granule_bits);
  }
  bool may_have(std::uintptr_t word) const {
    return word >> granule_bits <= highest_ && has_granule_[(word >> granule_bits) % slots];
  }

 private:
  static constexpr unsigned granule_bits = 22;
  static constexpr std::size_t slots = std::size_t{1} << 20;

  std::vector<bool> has_granule_ = std::vector<bool>(slots);
  std::uintptr_t highest_ = 0;
};

// As bitmaps, since a Python program has millions of blocks that lie close together.
class AddressSet {
 public:
  // Returns whether it is new.
  bool insert(std::uintptr_t address) {
    const std::uintptr_t word = address / sizeof address;
    auto bit = stretches_[word / stretch_words][word % stretch_words];
    if (bit) return false;
    bit = true;
    return true;
  }

 private:
  static constexpr std::size_t stretch_words = std::size_t{1} << 14;

  std::unordered_map<std::uintptr_t, std::bitset<stretch_words>> stretches_;
};

class PointerSearch {
 public:
  PointerSearch(std::span<const Object* const> objects, MemorySpan ignored)
      : missing_objects_(objects.size()), ignored_(ignored) {
    sought_.reserve(objects.size());
    for (const Object* object : objects) {
      // A pool's block may be known by its buffer's handle.
      const auto* region =
          is_own_handle(object->address()) ? nullptr : dynamic_cast<const Region*>(object);
      const auto start = reinterpret_cast<std::uintptr_t>(object->address());
      const std::size_t size = std::max<std::size_t>(region ? region->size() : 0, 1);
      sought_.push_back(
          {object, {start, start + size}, 0, object->leaked_references(), region != nullptr});
    }
    std::ranges::sort(sought_, {}, [](const SoughtObject& each) { return each.addresses.begin; });
    std::uintptr_t furthest_end = 0;
    for (SoughtObject& each : sought_) {
      each.furthest_end = furthest_end = std::max(furthest_end, each.addresses.end);
      sieve_.add(each.addresses);
    }
    std::vector<MemorySpan> mappings = heap_.memory().mappings();
    for (const MemorySpan mapping : mappings) sieve_.add(mapping);
    explicit_bzero(mappings.data(), mappings.size() * sizeof(MemorySpan));
    fence_off_own_memory();
  }
  PointerSearch(const PointerSearch&) = delete;
  PointerSearch& operator=(const PointerSearch&) = delete;
  // A later search must not find this one's table in a block that was reused.
  ~PointerSearch() { explicit_bzero(sought_.data(), sought_.size() * sizeof(SoughtObject)); }

  std::vector<const Object*> run(const CallerState& caller) {
    unread_ = application_roots(caller, heap_.memory());
    // Static or local memory that is registered needs no pointer.
    for (SoughtObject& each : sought_) {
      const auto holds_it = [&](MemorySpan root) { return root.contains(each.addresses.begin); };
      if (each.is_region && std::ranges::any_of(unread_, holds_it)) count_pointer_to(each);
    }
    while (!unread_.empty() && missing_objects_ > 0) {
      const MemorySpan next = unread_.back();
      unread_.pop_back();
      read(next);
    }
    std::vector<const Object*> found;
    for (const SoughtObject& each : sought_) {
      if (each.missing_pointers == 0) found.push_back(each.object);
    }
    return found;
  }

 private:
  // One handle leads to the ledger, and that to every other.
  void fence_off_own_memory() {
    for (const auto& storage : {handle_storage(), block_storage()}) {
      for (const auto bytes : storage) own_memory_.push_back(MemorySpan::of(bytes));
    }
    own_memory_.push_back(MemorySpan::of(std::as_bytes(std::span(sought_))));
    if (!reuses_blocks) {
      for (const Object* object : Object::all_live()) {
        own_memory_.push_back(heap_.block_at(reinterpret_cast<std::uintptr_t>(object)));
      }
    }
    std::ranges::sort(own_memory_, {}, &MemorySpan::end);
  }

  bool is_own(MemorySpan block) const {
    const auto own = std::ranges::upper_bound(own_memory_, block.begin, {}, &MemorySpan::end);
    return own != own_memory_.end() && own->begin < block.end;
  }

  void read(MemorySpan span) {
    if (ignored_.size() != 0 && span.begin < ignored_.end && ignored_.begin < span.end) {
      read({span.begin, std::max(span.begin, ignored_.begin)});
      return read({std::min(span.end, ignored_.end), span.end});
    }
    constexpr std::size_t word_bytes = sizeof(std::uintptr_t);
    std::uintptr_t previous = 0;
    for (std::uintptr_t at = round_up(span.begin, word_bytes);
         at + word_bytes <= span.end && missing_objects_ > 0;) {
      const auto words =
          std::span(buffer_).first(std::min(buffer_.size(), (span.end - at) / word_bytes));
      if (!heap_.memory().mapping_at(at).contains(at)) {
        // The start of a library's data is read-only once it is relocated.
        at = round_up(at + 1, page_size());
        continue;
      }
      if (!read_words(at, words)) return;
      for (const std::uintptr_t word : words) {
        if (sieve_.may_have(word)) follow(word);
        if (const auto value = has_python_ ? python_integer(previous, word) : std::nullopt)
          follow(*value);
        previous = word;
      }
      at += words.size_bytes();
    }
  }

  void follow(std::uintptr_t value) {
    auto each = std::ranges::upper_bound(
        sought_, value, {}, [](const SoughtObject& other) { return other.addresses.begin; });
    while (each != sought_.begin() && std::prev(each)->furthest_end > value) {
      --each;
      if (each->addresses.contains(value)) count_pointer_to(*each);
    }
    const MemorySpan block = heap_.block_at(value);
    // A real driver's object leads to all its others.
    if (block.size() == 0 || find_real_handle(reinterpret_cast<const void*>(value))) return;
    if (seen_blocks_.insert(block.begin) && !is_own(block)) unread_.push_back(block);
  }

  void count_pointer_to(SoughtObject& sought) {
    if (sought.missing_pointers == 0) return;
    if (--sought.missing_pointers > 0) return;
    --missing_objects_;
    if (!sought.is_region) return;
    const std::byte* behind = bytes_behind_device_address(sought.addresses.begin);
    const auto begin = behind ? reinterpret_cast<std::uintptr_t>(behind) : sought.addresses.begin;
    unread_.push_back({begin, begin + std::min(sought.addresses.size(), searched_bytes_of_region)});
  }

  const bool has_python_ = is_python_process();
  HeapBlocks heap_{has_python_};
  AddressSieve sieve_;
  std::vector<SoughtObject> sought_;
  std::size_t missing_objects_;
  MemorySpan ignored_;
  std::vector<MemorySpan> own_memory_;
  std::vector<MemorySpan> unread_;
  AddressSet seen_blocks_;
  std::array<std::uintptr_t, 512> buffer_{};
};

}  // namespace

std::vector<const Object*> still_pointed_to(std::span<const Object* const> objects,
                                            const CallerState& caller, MemorySpan ignored) {
  return PointerSearch(objects, ignored).run(caller);
}

}  // namespace gpumock::core
