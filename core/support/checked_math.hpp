// Arithmetic on sizes that an application chose.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gpumock::core {

// Both stop at SIZE_MAX, which no allocation reaches, so an overflow fails the next bounds check.
constexpr std::size_t saturating_add(std::size_t a, std::size_t b) {
  std::size_t sum = 0;
  return __builtin_add_overflow(a, b, &sum) ? SIZE_MAX : sum;
}

constexpr std::size_t saturating_multiply(std::size_t a, std::size_t b) {
  std::size_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

constexpr bool fits_within(std::size_t offset, std::size_t size, std::size_t limit) {
  return offset <= limit && size <= limit - offset;
}

constexpr bool ranges_overlap(std::size_t first, std::size_t first_size, std::size_t second,
                              std::size_t second_size) {
  return first < saturating_add(second, second_size) && second < saturating_add(first, first_size);
}

constexpr std::size_t round_up(std::size_t value, std::size_t multiple) {
  return saturating_add(value, multiple - 1) / multiple * multiple;
}

}  // namespace gpumock::core
