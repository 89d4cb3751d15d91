// What every runtime object has in common.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <string_view>
#include <utility>

namespace gpumock::rt {

enum class backend { opencl, level_zero, cuda, hip };

std::string_view to_string(backend which);
std::ostream& operator<<(std::ostream& out, backend which);

namespace detail {
struct access;
struct object_impl;

// A handle, a device address or an ordinal of any back end.
using native_handle = std::uintptr_t;

// A shared reference to a back end's object. The count is the runtime's own: all the copies
// together hold one native reference.
class object {
 public:
  backend get_backend() const;

  friend bool is_copy_of(const object& left, const object& right) noexcept {
    return left.impl_ == right.impl_;
  }

 protected:
  object() = default;
  explicit object(std::shared_ptr<object_impl> impl) noexcept : impl_(std::move(impl)) {}

 private:
  friend access;
  std::shared_ptr<object_impl> impl_;
};

bool same_native_object(const object& left, const object& right) noexcept;
std::size_t hash_native_object(const object& value) noexcept;
}  // namespace detail

// Objects are equal if they stand for the same native object, however each was made.
template <std::derived_from<detail::object> Object>
bool operator==(const Object& left, const Object& right) noexcept {
  return is_copy_of(left, right) || detail::same_native_object(left, right);
}

}  // namespace gpumock::rt

template <std::derived_from<gpumock::rt::detail::object> Object>
struct std::hash<Object> {
  std::size_t operator()(const Object& value) const noexcept {
    return gpumock::rt::detail::hash_native_object(value);
  }
};
