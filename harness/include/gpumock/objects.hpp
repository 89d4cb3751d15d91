// Reference counts and live objects.
#pragma once

#include <gmock/gmock.h>

#include <cstdint>
#include <iosfwd>
#include <string>
#include <type_traits>
#include <vector>

#include <gpumock/handle_kinds.hpp>

namespace gpumock {

struct Object {
  const void* handle = nullptr;
  std::uint64_t id = 0;
  std::string kind;
  std::string description;
  std::uint32_t references = 0;  // the application's
  std::uint32_t holds = 0;       // of its children
};

std::ostream& operator<<(std::ostream& out, const Object& object);

// The live objects that the test made, oldest first; of one kind ("cl_mem"), if one is named.
std::vector<Object> live_objects(const std::string& kind = {});

template <typename Handle>
std::vector<Object> live() {
  return live_objects(kind_name<Handle>);
}

namespace detail {
long refcount(const void* handle, const char* kind);
bool is_live(const void* handle);
bool is_released(const void* handle);
void require_fake_for_count_of_zero();

// On an unchecked real driver, this holds extra references, so that the count can still be queried
// after the application's last release.
class RefcountWatch {
 public:
  template <typename Handle>
  explicit RefcountWatch(Handle handle) : RefcountWatch(handle, kind_name<Handle>) {}
  RefcountWatch(const RefcountWatch&) = delete;
  RefcountWatch& operator=(const RefcountWatch&) = delete;
  ~RefcountWatch();

  testing::AssertionResult changed_by(long expected) const;

 private:
  RefcountWatch(const void* handle, const char* kind);

  const void* handle_;
  const char* kind_;
  long before_;
  long held_ = 0;
};
}  // namespace detail

// On a fake or under the layer, the application's count (0 once released), read without an API
// call. On an unchecked real driver, the count that the driver reports. That may include the
// driver's own references, so only differences are portable.
template <typename Handle>
long refcount(Handle handle) {
  return detail::refcount(handle, kind_name<Handle>);
}

// Reports then show the label beside the object.
void label(const void* handle, const std::string& text);
// For a deliberate singleton: the object is never reported as a leak.
void allow_leak(const void* handle);

// Takes a number or a matcher.
MATCHER_P(HasRefcount, expected, "") {
  if constexpr (std::is_integral_v<expected_type>) {
    // Only a freed object has that count, and a real driver may crash if it is asked about one.
    if (expected == 0) detail::require_fake_for_count_of_zero();
  }
  const long count = refcount(arg);
  *result_listener << "whose count is " << count;
  return testing::Value(count, expected);
}

// Held by the application or by a child.
MATCHER(IsLive, "") { return detail::is_live(arg); }
MATCHER(IsReleased, "") { return detail::is_released(arg); }

}  // namespace gpumock

// The statement must change the handle's count by `delta`. Works on real drivers too.
#define EXPECT_REFCOUNT_DELTA(handle, delta, ...)                                       \
  do {                                                                                  \
    const ::gpumock::detail::RefcountWatch gpumock_count{handle};                       \
    __VA_ARGS__;                                                                        \
    EXPECT_TRUE(gpumock_count.changed_by(delta)) << "of " #handle ", in " #__VA_ARGS__; \
  } while (false)
