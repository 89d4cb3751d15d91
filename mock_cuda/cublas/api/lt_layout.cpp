#include "mock_cuda/cublas/api/lt_layout.hpp"

#include "mock_cuda/cublas/api/checks.hpp"
#include "mock_cuda/cublas/objects/descriptor.hpp"

namespace gpumock::cublas {

Result<Layout> read_layout(const char* name, const void* descriptor, const void* elements) {
  const Descriptor layout =
      TRY(Descriptor::find(layout_schema, descriptor, fmt::format("{}desc", name).c_str()));
  const int order = layout.get(CUBLASLT_MATRIX_LAYOUT_ORDER),
            type = layout.get(CUBLASLT_MATRIX_LAYOUT_TYPE);
  REQUIRE_SUPPORT(order >= CUBLASLT_ORDER_COL && order <= CUBLASLT_ORDER_COL32_2R_4R4,
                  "the order of {} is {}", name, order);
  if (order > CUBLASLT_ORDER_ROW)
    return core::unsupported(CUBLAS_STATUS_NOT_SUPPORTED, "matrices in tiled orders");
  if (layout.get<Index>(CUBLASLT_MATRIX_LAYOUT_PLANE_OFFSET) != 0)
    return core::unsupported(CUBLAS_STATUS_NOT_SUPPORTED, "planar complex matrices");
  if (!find_element_type(type))
    return core::unsupported(CUBLAS_STATUS_NOT_SUPPORTED,
                             fmt::format("matrices of data type {}", type));
  const auto rows = layout.get<Index>(CUBLASLT_MATRIX_LAYOUT_ROWS),
             columns = layout.get<Index>(CUBLASLT_MATRIX_LAYOUT_COLS);
  TRY(check_sizes({{"the number of rows", rows}, {"the number of columns", columns}}));
  Pointer pointer = Pointer(elements).as(type);
  pointer.is_array =
      layout.get(CUBLASLT_MATRIX_LAYOUT_BATCH_MODE) == CUBLASLT_BATCH_MODE_POINTER_ARRAY;
  const bool is_by_rows = order == CUBLASLT_ORDER_ROW;
  const Operand operand =
      TRY(checked_matrix(name, pointer, rows, columns, layout.get<Index>(CUBLASLT_MATRIX_LAYOUT_LD),
                         is_by_rows ? CUBLAS_OP_T : CUBLAS_OP_N));
  return Layout{operand.every(layout.get<Index>(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET)),
                layout.get(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT), is_by_rows};
}

Result<> check_shape(const Layout& input, Index rows, Index columns, const Layout& output) {
  const Operand& operand = input.operand;
  REQUIRE_VALUE(operand.rows() == rows && operand.columns() == columns,
                "op({}) is {} x {}, but must be {} x {}", operand.name, operand.rows(),
                operand.columns(), rows, columns);
  REQUIRE_VALUE(input.batch == output.batch, "{} has a batch of {}, but {} has one of {}",
                operand.name, input.batch, output.operand.name, output.batch);
  REQUIRE_VALUE(operand.pointer.is_array == output.operand.pointer.is_array,
                "{} and {} have different batch modes", operand.name, output.operand.name);
  return {};
}

}  // namespace gpumock::cublas
