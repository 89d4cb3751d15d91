// The calling thread's stack of CUDA contexts.
#pragma once

#include <gtest/gtest.h>

#include <vector>

namespace gpumock {

// The current context is last. Destroyed ones are left out.
// EXPECT_THAT(context_stack(), ElementsAre(outer, inner));
std::vector<const void*> context_stack();

}  // namespace gpumock

// The statement must leave the stack as it found it.
#define EXPECT_CONTEXT_STACK_UNCHANGED(...)                                               \
  do {                                                                                    \
    const auto gpumock_stack_before = ::gpumock::context_stack();                         \
    __VA_ARGS__;                                                                          \
    EXPECT_EQ(::gpumock::context_stack(), gpumock_stack_before) << "after " #__VA_ARGS__; \
  } while (false)
