#include "core/findings/stack_memo.hpp"

#include <unwind.h>

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "core/process/libraries.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

constexpr int memo_bucket_bits = 9;
constexpr std::size_t memos_in_bucket = 8;
// Learning a stack costs about as much as unwinding it this often.
constexpr unsigned offers_for_each_memo = 32;

struct StackWord {
  void* const* address;
  void* value;

  // It lies between the frames, where a sanitizer expects no access.
  __attribute__((no_sanitize("address", "thread"))) bool is_unchanged() const {
    return *address == value;
  }
};

struct StackMemo {
  const EntryPoint* entry;
  const void* frame;
  SiteId site;
  // Another library may come to lie where one was unloaded. Empty if none of these can be.
  std::optional<std::uint64_t> unloads;
  std::vector<StackWord> words;  // innermost first: each proves that the next is on the stack

  bool matches() const {
#pragma GCC unroll 4
    for (const StackWord& word : words) {
      if (!word.is_unchanged()) return false;
    }
    return !unloads || *unloads == unload_count();
  }
};

struct MemoBucket {
  std::vector<StackMemo> memos;  // oldest first
  unsigned offers = 0;
};

struct MemoBuckets : std::array<MemoBucket, std::size_t{1} << memo_bucket_bits> {};

MemoBucket& bucket_of(const EntryPoint& entry, const void* frame) {
  const auto key = reinterpret_cast<std::uint64_t>(&entry) ^ reinterpret_cast<std::uint64_t>(frame);
  return immortal<MemoBuckets>()[key * 0x9E3779B97F4A7C15 >> (64 - memo_bucket_bits)];
}

// Empty unless it finds them all, as it does not behind a signal's frame or in generated code.
std::vector<StackWord> find_words(const void* frame, std::span<void* const> return_addresses) {
  struct Search {
    const void* frame;
    std::span<void* const> left;
    std::vector<StackWord> words;
  } search{frame, return_addresses, {}};
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* data) {
        auto& [first_frame, left, words] = *static_cast<Search*>(data);
        const StackWord word{reinterpret_cast<void* const*>(_Unwind_GetCFA(context)) - 1,
                             reinterpret_cast<void*>(_Unwind_GetIP(context))};
        if (word.address < first_frame) return _URC_NO_REASON;
        // The addresses begin inside that frame, or inside the unwinder.
        const auto next = words.empty() ? std::ranges::find(left, word.value) : left.begin();
        if (next == left.end() || *next != word.value || !word.is_unchanged()) {
          return _URC_END_OF_STACK;
        }
        words.push_back(word);
        left = {next + 1, left.end()};
        return _URC_NO_REASON;
      },
      &search);
  if (!search.left.empty()) search.words.clear();
  return search.words;
}

}  // namespace

SiteId recall_site(const EntryPoint& entry, const void* frame) {
  for (const StackMemo& memo : bucket_of(entry, frame).memos) {
    if (memo.frame == frame && memo.entry == &entry && memo.matches()) return memo.site;
  }
  return no_site;
}

void offer_site(const EntryPoint& entry, const void* frame, std::span<void* const> return_addresses,
                SiteId site) {
  MemoBucket& bucket = bucket_of(entry, frame);
  if (++bucket.offers % offers_for_each_memo != 0) return;
  StackMemo memo{&entry, frame, site, std::nullopt, find_words(frame, return_addresses)};
  if (memo.words.empty()) return;
  if (std::ranges::any_of(return_addresses, may_be_unloaded)) memo.unloads = unload_count();
  if (bucket.memos.size() == memos_in_bucket) bucket.memos.erase(bucket.memos.begin());
  bucket.memos.push_back(std::move(memo));
}

}  // namespace gpumock::core
