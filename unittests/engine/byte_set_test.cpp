#include "core/order/byte_set.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <bitset>
#include <random>

namespace engine_tests {
namespace {

using gpumock::core::ByteRange;
using gpumock::core::ByteSet;

constexpr std::size_t universe = 5 * ByteSet::page_bytes;
using PlainSet = std::bitset<universe>;

// Each page is absent, whole, or has a few runs.
std::pair<ByteSet, PlainSet> random_set(std::mt19937& random) {
  std::vector<ByteSet::Page> pages;
  PlainSet plain;
  for (std::size_t index = 0; index < universe / ByteSet::page_bytes; ++index) {
    const unsigned runs = random() % 5;
    if (runs == 0) continue;
    auto& bits = pages.emplace_back(ByteSet::Page{index}).bits;
    const std::size_t start = index * ByteSet::page_bytes;
    if (runs == 4) {
      plain |= ~PlainSet() >> (universe - ByteSet::page_bytes) << start;
      continue;
    }
    bits = std::make_unique<ByteSet::Bits>();
    for (unsigned run = 0; run < runs; ++run) {
      const std::size_t begin = random() % 4 == 0 ? 0 : random() % ByteSet::page_bytes;
      const std::size_t end =
          std::min(begin + 1 + random() % (2U << random() % 12), ByteSet::page_bytes);
      for (std::size_t at = begin; at < end; ++at) {
        (*bits)[at / 64] |= std::uint64_t{1} << at % 64;
        plain.set(start + at);
      }
    }
  }
  return {ByteSet(std::move(pages)), plain};
}

using Ends = std::pair<std::size_t, std::size_t>;

Ends ends_of(const std::optional<ByteRange>& run) {
  return run ? Ends(run->begin, run->end) : Ends();
}

Ends first_run(const PlainSet& set, std::size_t begin, std::size_t end) {
  while (begin < end && !set[begin]) ++begin;
  std::size_t stop = begin;
  while (stop < end && set[stop]) ++stop;
  return begin < stop ? Ends(begin, stop) : Ends();
}

void expect_same(const ByteSet& set, const PlainSet& plain) {
  EXPECT_EQ(set.empty(), plain.none());
  for (std::size_t from = 0; from < universe;) {
    const Ends expected = first_run(plain, from, universe);
    ASSERT_EQ(ends_of(set.first_run_in({from, SIZE_MAX})), expected);
    from = expected == Ends() ? universe : expected.second;
  }
}

TEST(ByteSet, AgreesWithABitForEveryByte) {
  std::mt19937 random(1);
  for (int round = 0; round < 100; ++round) {
    SCOPED_TRACE(round);
    auto [set, plain] = random_set(random);
    auto [other, other_plain] = random_set(random);
    const std::size_t begin = random() % universe;
    const std::size_t end = begin + random() % (universe - begin);
    EXPECT_EQ(ends_of(set.first_run_in({begin, end})), first_run(plain, begin, end));
    EXPECT_EQ(ends_of(set.first_run_shared_with(other)),
              first_run(plain & other_plain, 0, universe));

    set.remove(other);
    expect_same(set, plain & ~other_plain);
    set.add(std::move(other));
    expect_same(set, plain | other_plain);
    auto [third, third_plain] = random_set(random);
    set.add(std::move(third));
    expect_same(set, plain | other_plain | third_plain);
  }
}

}  // namespace
}  // namespace engine_tests
