// Making cuBLASLt's descriptors, and their attributes.
#include <algorithm>

#include "mock_cuda/cublas/api/bodies.hpp"

namespace gpumock::cublas {
namespace {

Result<> fill_layout(const Descriptor& layout, int type, std::uint64_t rows, std::uint64_t columns,
                     Index leading) {
  layout.set(CUBLASLT_MATRIX_LAYOUT_TYPE, type);
  layout.set(CUBLASLT_MATRIX_LAYOUT_ROWS, static_cast<Index>(rows));
  layout.set(CUBLASLT_MATRIX_LAYOUT_COLS, static_cast<Index>(columns));
  layout.set(CUBLASLT_MATRIX_LAYOUT_LD, leading);
  return {};
}

Result<> fill_matmul(const Descriptor& matmul, int compute, int scale) {
  matmul.set(CUBLASLT_MATMUL_DESC_COMPUTE_TYPE, compute);
  matmul.set(CUBLASLT_MATMUL_DESC_SCALE_TYPE, scale);
  return {};
}

Result<std::span<std::byte>> find_attribute(const Schema& schema, const void* descriptor, int id) {
  const auto bytes = TRY(Descriptor::find(schema, descriptor, "the descriptor")).bytes_of(id);
  REQUIRE_VALUE(!bytes.empty(), "a {} has no attribute {}", schema.kind.name, id);
  return bytes;
}

Result<> check_attribute_size(int id, std::size_t own, std::size_t given) {
  REQUIRE_VALUE(given == own, "sizeInBytes is {}, but attribute {} has {}", given, id, own);
  return {};
}

}  // namespace

Result<> create_layout(void* output, int type, std::uint64_t rows, std::uint64_t columns,
                       Index leading) {
  return fill_layout(TRY(Descriptor::create(layout_schema, output)), type, rows, columns, leading);
}

Result<> initialise_layout(void* bytes, std::size_t size, int type, std::uint64_t rows,
                           std::uint64_t columns, Index leading) {
  return fill_layout(TRY(Descriptor::initialise(layout_schema, bytes, size)), type, rows, columns,
                     leading);
}

Result<> create_matmul(void* output, int compute, int scale) {
  return fill_matmul(TRY(Descriptor::create(matmul_schema, output)), compute, scale);
}

Result<> initialise_matmul(void* bytes, std::size_t size, int compute, int scale) {
  return fill_matmul(TRY(Descriptor::initialise(matmul_schema, bytes, size)), compute, scale);
}

Result<> create_transform(void* output, int scale) {
  TRY(Descriptor::create(transform_schema, output))
      .set(CUBLASLT_MATRIX_TRANSFORM_DESC_SCALE_TYPE, scale);
  return {};
}

Result<> initialise_transform(void* bytes, std::size_t size, int scale) {
  TRY(Descriptor::initialise(transform_schema, bytes, size))
      .set(CUBLASLT_MATRIX_TRANSFORM_DESC_SCALE_TYPE, scale);
  return {};
}

Result<> create_preference(void* output) {
  TRY(Descriptor::create(preference_schema, output));
  return {};
}

Result<> initialise_preference(void* bytes, std::size_t size) {
  TRY(Descriptor::initialise(preference_schema, bytes, size));
  return {};
}

Result<> destroy_descriptor(const Schema* schema, const void* descriptor) {
  return Descriptor::destroy(*schema, descriptor);
}

Result<> set_attribute(const Schema* schema, void* descriptor, int id, const void* value,
                       std::size_t size) {
  const auto bytes = TRY(find_attribute(*schema, descriptor, id));
  TRY(check_attribute_size(id, bytes.size(), size));
  std::ranges::copy(TRY(given_array(static_cast<const std::byte*>(value), size, "buf")),
                    bytes.begin());
  return {};
}

Result<> get_attribute(const Schema* schema, const void* descriptor, int id, void* value,
                       std::size_t size, std::size_t* written) {
  const auto bytes = TRY(find_attribute(*schema, descriptor, id));
  if (size != 0) {
    TRY(check_attribute_size(id, bytes.size(), size));
    std::ranges::copy(bytes, TRY(given_array(static_cast<std::byte*>(value), size, "buf")).begin());
  }
  return size == 0 || written ? give(written, bytes.size()) : Result<>{};
}

}  // namespace gpumock::cublas
