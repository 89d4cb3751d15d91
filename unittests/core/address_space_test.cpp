// Device addresses, the bytes behind them, and what becomes of freed ones.
#include "core/os/address_space.hpp"

#include <sys/mman.h>

#include <gpumock/gtest.hpp>

#include "core/os/guarded_access.hpp"
#include "core/os/lock.hpp"
#include "core/sim/allocation.hpp"
#include "core/sim/driver_threads.hpp"

namespace gpumock::tests {
namespace {

class AddressSpace : public FakeTest {
 protected:
  struct Owner : core::Object {
    static constexpr core::Kind kind{"owner"};
    Owner() : Object(kind) {}
  };

  void SetUp() override {
    FakeTest::SetUp();
    core::with_lock([&] { owner_ = &core::create_with_handle<Owner>(nullptr); });
  }
  void TearDown() override {
    if (owner_) core::with_lock([&] { owner_->release(); });
    FakeTest::TearDown();
  }

  // Both need the lock.
  core::Allocation& allocate(std::size_t size, core::Visibility visibility) const {
    const core::Ref<core::Allocation> memory = new core::Allocation(Owner::kind, size, *owner_);
    memory->allocate(visibility, 256);
    return *memory;
  }
  static std::byte* bytes_of(core::Allocation& memory) {
    return memory.place_of(memory.address()).bytes();
  }

 private:
  Owner* owner_ = nullptr;
};

TEST_F(AddressSpace, ADeviceAddressFaultsAndTranslatesWithoutTheLock) {
  for (const std::size_t size : {std::size_t{100}, std::size_t{3} << 20, std::size_t{5} << 30}) {
    core::Allocation* memory =
        core::with_lock([&] { return &allocate(size, core::Visibility::device_only); });
    const std::byte* bytes = core::with_lock([&] { return bytes_of(*memory); });
    EXPECT_FALSE(core::is_readable(memory->address(), 1));
    *core::bytes_behind_device_address(memory->start() + size - 1) = std::byte{7};
    EXPECT_EQ(bytes[size - 1], std::byte{7});
    EXPECT_EQ(core::bytes_behind_device_address(reinterpret_cast<std::uintptr_t>(bytes)), nullptr);
    core::with_lock([&] { memory->release(); });
  }
}

TEST_F(AddressSpace, FreedBlocksGiveTheirPagesBack) {
  const core::MachineLock lock;
  for (const auto visibility : {core::Visibility::host, core::Visibility::device_only}) {
    for (const std::size_t size : {700, 60 << 10}) {
      std::vector<std::byte*> blocks((32 << 20) / size);
      for (std::byte*& block : blocks) {
        core::Allocation& memory = allocate(size, visibility);
        std::fill_n(block = bytes_of(memory), size, std::byte{1});
        memory.release();
      }
      const auto is_resident = [](std::byte* block) {
        unsigned char state = 0;
        mincore(block - reinterpret_cast<std::uintptr_t>(block) % core::page_size(), 1, &state);
        return (state & 1) != 0;
      };
      EXPECT_LT(std::ranges::count_if(blocks, is_resident), blocks.size() / 10) << size;
    }
  }
}

TEST_F(AddressSpace, ALargeBlockWithALockedPageIsFreedAndZeroed) {
  set_option("handles", "reuse");
  core::Allocation* memory =
      core::with_lock([&] { return &allocate(40 << 20, core::Visibility::host); });
  auto* bytes = reinterpret_cast<volatile char*>(memory->start());
  if (mlock(memory->address(), 1) != 0) {
    core::with_lock([&] { memory->release(); });
    GTEST_SKIP() << "this user may not lock memory";
  }
  *bytes = 1;
  core::with_lock([&] {
    memory->release();
    core::await_callbacks(std::chrono::seconds(10));
  });
  core::Allocation* next =
      core::with_lock([&] { return &allocate(40 << 20, core::Visibility::host); });
  EXPECT_EQ(next->address(), bytes);
  EXPECT_EQ(*bytes, 0);
  munlock(const_cast<char*>(bytes), 1);
  core::with_lock([&] { next->release(); });
}

TEST_F(AddressSpace, ALongRangeIsReadableOnlyIfEveryPageIs) {
  constexpr std::size_t size = std::size_t{1} << 30;
  auto* range = static_cast<char*>(
      mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  EXPECT_TRUE(core::is_readable(range + 1, size - 1));
  for (const std::size_t hole : {size - core::page_size(), size / 2, core::page_size()}) {
    mprotect(range + hole, core::page_size(), PROT_NONE);
    EXPECT_FALSE(core::is_readable(range + 1, size - 1)) << hole;
    EXPECT_TRUE(core::is_readable(range, hole)) << hole;
    mprotect(range + hole, core::page_size(), PROT_READ);
  }
  munmap(range, size);
}

}  // namespace
}  // namespace gpumock::tests
