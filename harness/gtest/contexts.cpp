#include "harness/gtest/contexts.hpp"

#include <algorithm>

#include <gpumock/contexts.hpp>
#include <gpumock/control.h>
#include <gpumock/fixture.hpp>

#include "harness/gtest/collect.hpp"

namespace gpumock {

std::vector<const void*> context_stack() {
  detail::skip_unless_fake("context_stack()");
  return detail::read_context_stack();
}

std::vector<const void*> detail::read_context_stack() {
  return collect(gpumock_visit_context_stack,
                 [](const gpumock_context& view) { return view.handle; });
}

void detail::verify_context_stack(const std::vector<const void*>& before, bool may_have_grown) {
  if (testing::Test::IsSkipped() || testing::Test::HasFailure()) return;
  std::vector<const void*> expected = before;
  std::erase_if(expected, [](const void* context) {
    std::uint32_t references = 0;
    gpumock_inspect(context, &references);
    return references == 0;
  });
  const std::vector<const void*> now = read_context_stack();
  const bool keeps_all = std::ranges::mismatch(expected, now).in1 == expected.end();
  if (keeps_all && (may_have_grown || now.size() <= std::max<size_t>(expected.size(), 1))) return;
  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  ADD_FAILURE_AT(test.file(), test.line())
      << "gpumock: the test changed this thread's context stack from "
      << testing::PrintToString(expected) << " to " << testing::PrintToString(now) << ": "
      << (keeps_all ? "a context was pushed and never popped"
                    : "a context was popped or replaced, and never put back");
}

}  // namespace gpumock
