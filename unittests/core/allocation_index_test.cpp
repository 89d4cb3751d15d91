// Finding allocations by address, compared with a search of all of them.
#include <random>
#include <vector>

#include "core/os/lock.hpp"
#include "core/sim/allocation.hpp"
#include "unittests/mock_opencl/findings/support.hpp"

namespace gpumock::tests::allocation_index_test {

using AllocationIndex = MachineTest;

const core::Allocation* allocation_at(const char* address) {
  return core::with_lock([&] { return core::find_allocation(address); });
}

TEST_F(AllocationIndex, FindsEachByteOfAllocationsOfEverySize) {
  std::mt19937 random(1);
  std::vector<std::pair<char*, size_t>> made;
  // Enough to fill several slabs, and some larger than one.
  for (int i = 0; i < 3000; ++i) {
    const size_t size = 1 + random() % (size_t{1} << (random() % 24));
    made.emplace_back(static_cast<char*>(clSVMAlloc(context, 0, size, 0)), size);
  }
  for (const auto& [start, size] : made) {
    for (const size_t offset : {size_t{0}, random() % size, size - 1, size + 255}) {
      const core::Allocation* found = allocation_at(start + offset);
      ASSERT_TRUE(found && found->address() == start) << size << " bytes, at " << offset;
    }
  }
  for (const auto& [start, size] : made) clSVMFree(context, start);
  for (const auto& [start, size] : made) EXPECT_FALSE(allocation_at(start)->is_live());
}

TEST_F(AllocationIndex, ARangeOverlapsWhatItReachesAndNothingElse) {
  const auto* start = static_cast<char*>(make_svm());
  const std::vector<char> own(64);
  const core::MachineLock lock;
  EXPECT_TRUE(core::find_overlap(start - 1, 2));
  EXPECT_TRUE(core::find_overlap(start + 1, 1) == core::find_allocation(start));
  EXPECT_FALSE(core::find_overlap(own.data(), own.size()));
  EXPECT_FALSE(core::find_allocation(own.data()));
}

}  // namespace gpumock::tests::allocation_index_test
