// The types of elements in memory, and their conversion to and from double.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "mock_cuda/cublas/cublas.hpp"

namespace gpumock::cublas {

struct ElementType {
  int id;  // a cudaDataType
  const char* name;
  std::size_t parts;  // 2 if it is complex
  std::size_t part_size;
  double (*read_part)(const std::byte* from);
  void (*write_part)(std::byte* to, double value);
  // The same for many parts that lie `step` bytes apart.
  void (*read_parts)(const std::byte* from, std::ptrdiff_t step, std::span<double> values);
  void (*write_parts)(std::byte* to, std::ptrdiff_t step, std::span<const double> values);

  std::size_t size() const { return parts * part_size; }
};

// Null if gpumock does not compute with it.
const ElementType* find_element_type(int id);
std::string type_name(int id);

template <typename T>
inline constexpr int type_of = -1;
template <>
inline constexpr int type_of<__half> = CUDA_R_16F;
template <>
inline constexpr int type_of<__nv_bfloat16> = CUDA_R_16BF;
template <>
inline constexpr int type_of<float> = CUDA_R_32F;
template <>
inline constexpr int type_of<double> = CUDA_R_64F;
template <>
inline constexpr int type_of<cuComplex> = CUDA_C_32F;
template <>
inline constexpr int type_of<cuDoubleComplex> = CUDA_C_64F;
template <>
inline constexpr int type_of<std::int32_t> = CUDA_R_32I;
template <>
inline constexpr int type_of<std::int64_t> = CUDA_R_64I;

// An argument that takes its element type along, so that one body serves a routine in all its
// types.
struct Pointer {
  Pointer() = default;
  template <typename T>
  Pointer(const T* elements) : address(elements), type(type_of<T>) {}
  template <typename T>
  Pointer(T* const* batch)
      : address(static_cast<const void*>(batch)),
        type(type_of<std::remove_const_t<T>>),
        is_array(true) {}

  Pointer as(int other_type) const {
    Pointer typed = *this;
    typed.type = other_type;
    return typed;
  }
  bool is_complex() const { return find_element_type(type)->parts == 2; }

  const void* address = nullptr;
  int type = -1;
  bool is_array = false;  // it points to one pointer for each member of a batch
};

}  // namespace gpumock::cublas
