// Arguments by their types.
#include <algorithm>

#include "unittests/fuzz/engine/caller.hpp"

namespace gpumock::fuzz {
namespace {

constexpr std::size_t host_bytes = 64 << 10;
constexpr Word unmapped = 0x1008;
// Sizes between the two are left out: they would succeed, and cost real memory and time.
constexpr Word largest_usable_size = 4096;
constexpr Word smallest_absurd_size = Word{1} << 48;

}  // namespace

Word Draw::below(Word limit) { return next_random(state_) % limit; }

std::uint32_t Draw::number() {
  if (one_in(16)) return one_of({UINT32_MAX, UINT32_MAX - 1, INT32_MAX, 1U << 31, 1U << 16, 1025});
  return one_of({0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 3, 4, below(32), 1 << below(12)});
}

Word Draw::size() {
  if (one_in(16)) {
    return one_of({SIZE_MAX, SIZE_MAX - 7, SIZE_MAX - 255, INT64_MAX, Word{1} << 63, Word{1} << 62,
                   smallest_absurd_size, smallest_absurd_size + 4});
  }
  return one_of({0, 0, 0, 0, 1, 1, 1, 2, 4, 4, 8, 8, 16, 64, 256, below(300), largest_usable_size});
}

Word Draw::address() {
  if (one_in(24)) return one_of({0, unmapped, UINTPTR_MAX, UINTPTR_MAX - 255, host()});
  const Word start = from_pool(&allocations);
  return start == 0 || !one_in(6) ? start : start + one_of({4, 8, 64, 128, below(600)});
}

Word Draw::host() {
  static const Word start = word_of(map_guarded(host_bytes));
  return start + (one_in(12) ? below(host_bytes) : below(8) * largest_usable_size);
}

Word Draw::returned_pointer() { return from_pool(&returned_pointers); }

Word Draw::array(Words items) { return copy(items.begin(), items.size() * sizeof(Word)); }

Word Draw::copy(const void* bytes, std::size_t size) {
  std::byte* page = caller_.take_page();
  if (size > 0) std::memcpy(page, bytes, size);
  return word_of(page);
}

// The seed fixes the choice among the objects of the world, but not among the recent ones.
Word Draw::from_pool(const Type* type) {
  const Pool& pool = shared().pools[type];
  const bool is_recent = one_in(4);
  const Word place = below(UINT32_MAX);
  // A scene's commands would otherwise all copy one allocation onto itself.
  const bool joins_cast = caller_.is_in_scene && type != &allocations;
  if (const auto member = caller_.cast.find(type);
      member != caller_.cast.end() && !caller_.one_in(joins_cast ? 12 : 2)) {
    return member->second;
  }
  Word value = 0;
  if (!pool.recent.empty() && (is_recent || pool.home.empty())) {
    value = pool.recent[caller_.below(caller_.below(pool.recent.size()) + 1)];
  } else if (!pool.home.empty()) {
    value = pool.home[place % pool.home.size()];
  }
  if (joins_cast) caller_.cast.emplace(type, value);
  return value;
}

Word Draw::handle(const Type& type) {
  if (!one_in(8)) return from_pool(&type);
  if (one_in(2)) return 0;
  if (one_in(2)) {
    const auto& pools = shared().pools;
    const Type* other = std::next(pools.begin(), static_cast<long>(below(pools.size())))->first;
    return other == &returned_pointers ? 0 : from_pool(other);
  }
  caller_.drew_garbage = true;
  return one_of({0xbad, unmapped, UINTPTR_MAX, from_pool(&type) + 4, array({})});
}

Word Draw::list_of(const Type& item) {
  std::byte* page = caller_.take_page();
  const std::size_t count = item.form == Form::record ? 2 : 4;
  for (std::size_t i = 0; i < count && (i + 1) * item.size <= Caller::page_bytes; ++i) {
    fill(item, page + i * item.size);
  }
  return word_of(page);
}

Word Draw::scalar(const Type& type) {
  if (const auto own = api_.values.find(&type); own != api_.values.end()) return own->second(*this);
  switch (type.form) {
    case Form::handle:
      return handle(type);
    case Form::enumeration:
      return one_in(3) ? number() : below(one_in(4) ? 160 : 8);
    case Form::data:
      return one_in(3) ? host() : address();
    case Form::text:
      return one_in(16) ? 0 : text(api_.texts[below(api_.texts.size())]);
    case Form::callback:
      return one_in(6) ? 0 : type.callback;
    case Form::pointer: {
      // A list that follows a count of 0 must often be null.
      const bool is_empty =
          type.is_input && type.target->form == Form::handle && caller_.last_argument == 0;
      return one_in(12) != is_empty ? 0 : list_of(*type.target);
    }
    default:
      return type.size == sizeof(Word) ? size() : number();
  }
}

// An address is only ever cleared: a changed one might lead anywhere, or be called.
void Draw::disturb(std::byte* record, std::size_t size) {
  if (size < sizeof(Word)) return;
  // The members of a large union are at its start.
  std::byte* place = record + below(std::min<Word>(size / sizeof(Word), 26)) * sizeof(Word);
  Word word = 0;
  std::memcpy(&word, place, sizeof word);
  const Word low = word & UINT32_MAX;
  const Word high = word - low;
  const bool is_address = word >= Word{1} << 36 && word < smallest_absurd_size;
  word = is_address ? 0 : one_of({this->size(), high | below(20), low | ~Word{UINT32_MAX}});
  std::memcpy(place, &word, sizeof word);
}

void Draw::fill(const Type& type, void* value) {
  if (type.form != Form::record) {
    const Word word = scalar(type);
    std::memcpy(value, &word, type.size);
    return;
  }
  const auto found = api_.records.find(&type);
  if (found == api_.records.end()) return;
  const auto& [maker, write, kept] = found->second;
  write(maker, *this, value);
  if (one_in(6)) disturb(static_cast<std::byte*>(value) + kept, type.size - kept);
}

}  // namespace gpumock::fuzz
