// A stack that is recognised must get the site that unwinding it would give.
#include "core/report/stack_memo.hpp"

#include <alloca.h>
#include <gtest/gtest.h>

#include <array>
#include <map>
#include <random>
#include <span>
#include <thread>
#include <vector>

#include "core/os/lock.hpp"

namespace gpumock::tests::stack_memo_test {

using core::SiteId;

constinit core::Callee walked_entry{"walk"};

// Each step is one frame. Some have frames of one size, so that different stacks end in one place.
using Path = std::span<const int>;
SiteId walk(Path path);

template <std::size_t bytes, int twin>
SiteId fixed_step(Path rest) {
  [[maybe_unused]] volatile char untouched[bytes];
  return walk(rest);
}

SiteId varying_step(Path rest) {
  [[maybe_unused]] void* volatile untouched = alloca(16 + 32 * (rest.size() % 3));
  return walk(rest);
}

constexpr std::array steps{fixed_step<16, 0>, fixed_step<16, 1>, fixed_step<48, 0>,
                           fixed_step<112, 0>, varying_step};

SiteId walk(Path path) {
  return path.empty() ? core::capture_site(walked_entry) : steps[path[0]](path.subspan(1));
}

void expect_one_site_for_each_path(std::uint32_t seed) {
  std::mt19937 random(seed);
  std::map<std::vector<int>, SiteId> sites;
  std::map<SiteId, std::vector<int>> paths;
  const core::MachineLock lock;
  for (int round = 0; round < 300; ++round) {
    std::vector<int> path(random() % 4);
    for (int& step : path) step = static_cast<int>(random() % steps.size());
    // Often enough to be learnt.
    for (int repeat = 0; repeat < 40; ++repeat) {
      const SiteId site = walk(path);
      ASSERT_EQ(sites.try_emplace(path, site).first->second, site);
      ASSERT_TRUE(paths.try_emplace(site, path).first->second == path);
    }
  }
  EXPECT_GT(sites.size(), 50U);
}

TEST(StackMemo, NeverTakesOneStackForAnother) { expect_one_site_for_each_path(1); }

TEST(StackMemo, ServesThreadsThatGetTheSameStackMemory) {
  for (std::uint32_t seed = 2; seed < 4; ++seed) {
    std::thread(expect_one_site_for_each_path, seed).join();
  }
}

SiteId step_with_array_of(std::size_t bytes) {
  [[maybe_unused]] void* volatile untouched = alloca(bytes);
  return walk({});
}

template <std::size_t bytes>
SiteId caller_with_array(std::size_t total) {
  [[maybe_unused]] volatile char untouched[bytes];
  return step_with_array_of(total - bytes);
}

// The return address into the first caller stays behind in the array of the second.
TEST(StackMemo, IsNotMisledByAVaryingFrameThatMakesUpForItsCaller) {
  const core::MachineLock lock;
  for (std::size_t total = 512; total < 576; total += 16) {
    std::array<SiteId, 2> sites{};
    for (int call = 0; call <= 100; ++call) {
      const bool is_last = call == 100;
      const auto caller = is_last ? caller_with_array<272> : caller_with_array<16>;
      sites[is_last ? 1 : 0] = caller(is_last ? total : 544);
    }
    EXPECT_NE(sites[0], sites[1]) << total;
  }
}

TEST(StackMemo, LearnsAStackThatKeepsComing) {
  const core::MachineLock lock;
  const void* frame = __builtin_frame_address(0);
  const std::array stack{__builtin_return_address(0)};
  constexpr SiteId site = 7;
  static constinit core::Callee entry{"offered"};
  for (int offer = 0; offer < 100; ++offer) core::offer_site(entry, frame, stack, site);
#ifndef __x86_64__
  GTEST_SKIP() << "only x86-64 keeps a return address where the memo looks";
#endif
  EXPECT_EQ(core::recall_site(entry, frame), site);
  EXPECT_EQ(core::recall_site(walked_entry, frame), core::no_site);
}

}  // namespace gpumock::tests::stack_memo_test
