#include "core/report/stack_memo.hpp"

#include <unwind.h>

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "core/os/libraries.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

constexpr int memo_bucket_bits = 9;
constexpr std::size_t memos_in_bucket = 8;
// Learning a stack costs about as much as unwinding it this often.
constexpr unsigned offers_for_each_memo = 32;
constexpr int most_saved_registers = 6;

struct StackWord {
  void* const* address;
  void* value;

  // It lies between the frames, where a sanitizer expects no access.
  __attribute__((no_sanitize("address", "thread"))) bool is_unchanged() const {
    return *address == value;
  }
};

struct StackMemo {
  const Callee* entry;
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

MemoBucket& bucket_of(const Callee& entry, const void* frame) {
  const auto key = reinterpret_cast<std::uint64_t>(&entry) ^ reinterpret_cast<std::uint64_t>(frame);
  return immortal<MemoBuckets>()[key * 0x9E3779B97F4A7C15 >> (64 - memo_bucket_bits)];
}

// Finds the words that pin a stack down, from its innermost frame outwards.
class WordSearch {
 public:
  WordSearch(const void* frame, std::span<void* const> return_addresses)
      : first_frame_(static_cast<void* const*>(frame)), left_(return_addresses) {}

  // For each frame, with its registers as they are in its call. Returns whether to go on.
  bool visit(void* const* stack_pointer, void* return_address, void* frame_pointer) {
    const StackWord word{stack_pointer - 1, return_address};
    if (word.address < first_frame_) return true;
    // The addresses begin inside that frame, or inside the unwinder.
    const auto next = words_.empty() ? std::ranges::find(left_, word.value) : left_.begin();
    if (next == left_.end() || *next != word.value || !word.is_unchanged()) return false;
    const bool callee_has_frame_pointer = !words_.empty() &&
                                          frame_pointer_.value > words_.back().address &&
                                          frame_pointer_.value < word.address;
    if (callee_has_frame_pointer) {
      if (!frame_pointer_.address) return false;
      words_.push_back(frame_pointer_);
    }
    if (words_.empty() || frame_pointer != frame_pointer_.value) {
      frame_pointer_ = {place_of_saved(frame_pointer, word.address), frame_pointer};
    }
    words_.push_back(word);
    left_ = {next + 1, left_.end()};
    return true;
  }

  // Empty unless it found them all, as it does not behind a signal's frame or in generated code.
  std::vector<StackWord> words() const { return left_.empty() ? words_ : std::vector<StackWord>{}; }

 private:
  // A function pushes the registers that it saves just after its return address.
  static void* const* place_of_saved(void* value, void* const* return_address) {
    for (int depth = 1; depth <= most_saved_registers; ++depth) {
      if (StackWord{return_address - depth, value}.is_unchanged()) return return_address - depth;
    }
    return nullptr;
  }

  void* const* first_frame_;
  std::span<void* const> left_;
  StackWord frame_pointer_{};  // of the frame that was visited last
  std::vector<StackWord> words_;
};

std::vector<StackWord> find_words(const void* frame, std::span<void* const> return_addresses) {
  WordSearch search(frame, return_addresses);
#ifdef __x86_64__
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* data) {
        constexpr int rbp = 6;
        const bool goes_on = static_cast<WordSearch*>(data)->visit(
            reinterpret_cast<void* const*>(_Unwind_GetCFA(context)),
            reinterpret_cast<void*>(_Unwind_GetIP(context)),
            reinterpret_cast<void*>(_Unwind_GetGR(context, rbp)));
        return goes_on ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &search);
#endif
  return search.words();
}

}  // namespace

SiteId recall_site(const Callee& entry, const void* frame) {
  for (const StackMemo& memo : bucket_of(entry, frame).memos) {
    if (memo.frame == frame && memo.entry == &entry && memo.matches()) return memo.site;
  }
  return no_site;
}

void offer_site(const Callee& entry, const void* frame, std::span<void* const> return_addresses,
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
