// The layout of pools' blocks, against a plain array.
#include "core/ledger/pool_layout.hpp"

#include <gtest/gtest.h>

#include <array>
#include <random>

#include "core/os/lock.hpp"

namespace gpumock::tests::pool_layout_test {

using core::Stretch;

TEST(PoolLayouts, EachCopyKeepsWhatWasPaintedBeforeIt) {
  constexpr std::size_t size = 64;
  using Bytes = std::array<std::array<int, size>, 3>;  // 0, or 1 more than the state
  const core::MachineLock lock;
  std::mt19937 random(1);
  std::vector<std::pair<core::PoolLayout, Bytes>> copies(1);
  for (int step = 0; step < 300; ++step) {
    auto [layout, bytes] = copies.back();
    const std::size_t chunk = random() % 3;
    const std::size_t begin = random() % size;
    const std::size_t end = std::min<std::size_t>(size, begin + random() % 12);
    const int value = static_cast<int>(random() % 4);
    value == 0 ? layout.erase(chunk, begin, end)
               : layout.paint({chunk, begin, end, static_cast<Stretch::State>(value - 1)});
    std::fill(bytes[chunk].begin() + begin, bytes[chunk].begin() + end, value);
    copies.emplace_back(layout, bytes);
  }
  for (const auto& [layout, bytes] : copies) {
    Bytes found{};
    for (std::size_t at = 0; at < 3 * size; ++at) {
      if (const Stretch* stretch = layout.find(at / size, at % size))
        found[at / size][at % size] = static_cast<int>(stretch->state) + 1;
    }
    ASSERT_EQ(found, bytes);
  }
}

}  // namespace gpumock::tests::pool_layout_test
