// Matchers on the elements of launches().
#pragma once

#include <gmock/gmock.h>

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include <gpumock/stand_in.hpp>

namespace gpumock {

using LaunchMatcher = testing::Matcher<const Launch&>;

struct Dimensions {
  std::size_t x = 1;
  std::size_t y = 1;
  std::size_t z = 1;
};

// By its symbol, or by its name in the source: "scale<float>".
LaunchMatcher IsLaunchOf(const std::string& kernel);
// In groups and in items of each group, as CUDA counts: HasGeometry({4}, {256}).
LaunchMatcher HasGeometry(Dimensions grid, Dimensions block);
LaunchMatcher HasArgumentBytes(std::size_t index, std::vector<std::byte> bytes);

// The argument has exactly the bytes of `value`.
template <typename T>
LaunchMatcher HasArgument(std::size_t index, const T& value) {
  static_assert(std::is_trivially_copyable_v<T>);
  const auto bytes = std::as_bytes(std::span(&value, 1));
  return HasArgumentBytes(index, {bytes.begin(), bytes.end()});
}

}  // namespace gpumock
