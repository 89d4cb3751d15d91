#include <algorithm>
#include <ostream>
#include <stdexcept>

#include <gpumock/control.h>
#include <gpumock/fixture.hpp>
#include <gpumock/objects.hpp>

#include "harness/gtest/collect.hpp"
#include "harness/gtest/real_object.hpp"

namespace gpumock {
namespace {

// Enough for a statement that releases far too often.
constexpr long references_around_statement = 16;

// Empty for an object in the ledger.
std::optional<detail::RealObject> real_object(const void* handle, const char* kind) {
  if (gpumock_inspect(handle, nullptr) != GPUMOCK_HANDLE_UNKNOWN) return std::nullopt;
  const auto object = detail::RealObject::of(handle, kind);
  // A process on the fake may have a real platform too.
  if (object && (!on_fake() || object->count() > 0)) return object;
  detail::skip_unless_fake("a count that the driver does not tell");
  throw std::invalid_argument("gpumock: " + testing::PrintToString(handle) + " is no " + kind +
                              " of a fake driver");
}

gpumock_handle_state state_of(const void* handle) {
  const gpumock_handle_state state = gpumock_inspect(handle, nullptr);
  if (state == GPUMOCK_HANDLE_UNKNOWN) detail::skip_unless_fake("asking whether an object is live");
  return state;
}

// Objects that the layer does not know have nowhere to keep a note, and need none.
bool is_real_object(const void* handle) {
  return !on_fake() && gpumock_inspect(handle, nullptr) == GPUMOCK_HANDLE_UNKNOWN;
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Object& object) {
  return out << object.description << " with count " << object.references;
}

std::vector<Object> live_objects(const std::string& kind) {
  detail::skip_unless_checked("listing live objects");
  auto objects = detail::collect(gpumock_visit_live_objects, [](const gpumock_object& view) {
    return Object{view.handle, view.id, view.kind, view.description, view.references, view.holds};
  });
  if (kind.empty()) return objects;
  detail::skip_or_throw_if_failed(gpumock_check_kind(kind.c_str()));
  std::erase_if(objects, [&](const Object& object) { return object.kind != kind; });
  return objects;
}

void label(const void* handle, const std::string& text) {
  if (!is_real_object(handle)) detail::throw_if_failed(gpumock_set_label(handle, text.c_str()));
}

void allow_leak(const void* handle) {
  if (!is_real_object(handle)) detail::throw_if_failed(gpumock_allow_leak(handle));
}

namespace detail {

long refcount(const void* handle, const char* kind) {
  if (const auto real = real_object(handle, kind)) return real->count();
  std::uint32_t references = 0;
  gpumock_inspect(handle, &references);
  return references;
}

bool is_live(const void* handle) { return state_of(handle) == GPUMOCK_HANDLE_LIVE; }

bool is_released(const void* handle) { return state_of(handle) == GPUMOCK_HANDLE_RELEASED; }

void require_fake_for_count_of_zero() { skip_unless_checked("a count of 0"); }

RefcountWatch::RefcountWatch(const void* handle, const char* kind)
    : handle_(handle), kind_(kind), before_(refcount(handle, kind)) {
  const auto real = real_object(handle, kind);
  if (!real) return;
  if (before_ == 0) {
    throw std::invalid_argument("gpumock: " + testing::PrintToString(handle) + " is no live " +
                                kind);
  }
  for (; held_ < references_around_statement; ++held_) real->retain();
  // A root device's count never changes.
  if (real->count() == before_) held_ = 0;
}

RefcountWatch::~RefcountWatch() {
  const auto real = RealObject::of(handle_, kind_);
  if (!real || held_ == 0) return;
  // The statement may have released some of these too.
  for (long left = std::min(held_, real->count()); left > 0; --left) real->release();
}

testing::AssertionResult RefcountWatch::changed_by(long expected) const {
  const long after = refcount(handle_, kind_) - held_;
  if (after - before_ == expected) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the count went from " << before_ << " to " << after
                                     << ", not to " << before_ + expected;
}

}  // namespace detail
}  // namespace gpumock
