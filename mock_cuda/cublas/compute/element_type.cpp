#include "mock_cuda/cublas/compute/element_type.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace gpumock::cublas {
namespace {

template <typename T>
double read_as(const std::byte* from) {
  T part;
  std::memcpy(static_cast<void*>(&part), from, sizeof part);
  return static_cast<double>(part);
}

// As on a GPU, bytes saturate and wider integers wrap round.
template <typename T>
T narrowed(double value) {
  if constexpr (std::is_integral_v<T>) {
    const double least = sizeof(T) == 1 ? std::numeric_limits<T>::min() : -0x1p62;
    const double most = sizeof(T) == 1 ? std::numeric_limits<T>::max() : 0x1p62;
    return std::isnan(value) ? T{} : static_cast<T>(std::llrint(std::clamp(value, least, most)));
  } else if constexpr (sizeof(T) < sizeof(float)) {
    return T(static_cast<float>(value));
  } else {
    return static_cast<T>(value);
  }
}

template <typename T>
void write_as(std::byte* to, double value) {
  const T part = narrowed<T>(value);
  std::memcpy(to, &part, sizeof part);
}

template <typename T>
void read_all_as(const std::byte* from, std::ptrdiff_t step, std::span<double> values) {
  for (std::ptrdiff_t i = 0; i < std::ssize(values); ++i) values[i] = read_as<T>(from + i * step);
}

template <typename T>
void write_all_as(std::byte* to, std::ptrdiff_t step, std::span<const double> values) {
  for (std::ptrdiff_t i = 0; i < std::ssize(values); ++i) write_as<T>(to + i * step, values[i]);
}

#define TYPE(id, parts, Part)                                                       \
  {                                                                                 \
    id, #id, parts, sizeof(Part), read_as<Part>, write_as<Part>, read_all_as<Part>, \
        write_all_as<Part>                                                          \
  }
constexpr ElementType element_types[] = {
    TYPE(CUDA_R_32F, 1, float),       TYPE(CUDA_R_64F, 1, double),
    TYPE(CUDA_C_32F, 2, float),       TYPE(CUDA_C_64F, 2, double),
    TYPE(CUDA_R_16F, 1, __half),      TYPE(CUDA_R_16BF, 1, __nv_bfloat16),
    TYPE(CUDA_R_8I, 1, std::int8_t),  TYPE(CUDA_C_8I, 2, std::int8_t),
    TYPE(CUDA_R_8U, 1, std::uint8_t), TYPE(CUDA_R_32I, 1, std::int32_t),
    TYPE(CUDA_R_64I, 1, std::int64_t)};
#undef TYPE

}  // namespace

const ElementType* find_element_type(int id) {
  const auto* found = std::ranges::find(element_types, id, &ElementType::id);
  return found == std::end(element_types) ? nullptr : found;
}

std::string type_name(int id) {
  const ElementType* type = find_element_type(id);
  return type ? type->name : fmt::format("type {}", id);
}

}  // namespace gpumock::cublas
