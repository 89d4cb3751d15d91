#include "core/ledger/host_memory.hpp"

#include <gtest/gtest.h>
#include <pthread.h>
#include <sys/mman.h>

#include <gpumock/findings.hpp>
#include <gpumock/fixture.hpp>

#include "core/os/lock.hpp"

namespace gpumock::core {
namespace {

using HostRange = gpumock::Test;

TEST_F(HostRange, OneThatLeavesAWellKnownStackIsStillRefused) {
  GPUMOCK_NEEDS_FAKE();
  constexpr std::size_t stack_bytes = std::size_t{4} << 20;
  auto* stack = static_cast<char*>(
      mmap(nullptr, 2 * stack_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_EQ(mprotect(stack + stack_bytes, stack_bytes, PROT_NONE), 0);
  const auto check = [](void* end_of_stack) -> void* {
    const MachineLock lock;
    const char local = 0;
    int accepted = 0;
    for (int i = 0; i < 10'000; ++i)
      accepted += require_host_range(&local, 1, 1, "it").ok() ? 1 : 0;
    EXPECT_EQ(accepted, 10'000);
    const char* last = static_cast<const char*>(end_of_stack) - 1;
    EXPECT_TRUE(require_host_range(last, 1, 1, "it").ok());
    EXPECT_FALSE(require_host_range(last, 2, 1, "it").ok());
    EXPECT_FALSE(require_host_range(last, SIZE_MAX, 1, "it").ok());
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack, stack_bytes);
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &attributes, check, stack + stack_bytes), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  munmap(stack, 2 * stack_bytes);
  EXPECT_EQ(take_findings().at(0).rule, "out-of-bounds");
}

}  // namespace
}  // namespace gpumock::core
