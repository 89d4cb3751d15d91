// The parameter type for lists.
#pragma once

#include <concepts>
#include <initializer_list>
#include <span>

namespace gpumock::rt {

// Takes `{a, b}`, one element, or a contiguous container. It borrows them, so use it only as a
// parameter.
template <typename T>
class list_view : public std::span<const T> {
 public:
  list_view() = default;
  list_view(std::initializer_list<T> items) : std::span<const T>(items.begin(), items.size()) {}
  list_view(const T& item) : std::span<const T>(&item, 1) {}

  template <typename Container>
  requires std::convertible_to<const Container&, std::span<const T>> list_view(
      const Container& items)
      : std::span<const T>(items) {}
};

}  // namespace gpumock::rt
