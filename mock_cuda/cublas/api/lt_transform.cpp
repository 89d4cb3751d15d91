// cublasLtMatrixTransform.
#include "mock_cuda/cublas/api/bodies.hpp"
#include "mock_cuda/cublas/api/checks.hpp"
#include "mock_cuda/cublas/api/lt_layout.hpp"
#include "mock_cuda/cublas/compute/product.hpp"

namespace gpumock::cublas {

Result<> matrix_transform(cublasLtHandle_t handle, const void* descriptor, Pointer alpha,
                          const void* a, const void* a_layout, Pointer beta, const void* b,
                          const void* b_layout, void* c, const void* c_layout,
                          cudaStream_t stream) {
  TRY(check_lt_handle(handle));
  const Descriptor transform = TRY(Descriptor::find(transform_schema, descriptor, "transformDesc"));
  const int scale = transform.get(CUBLASLT_MATRIX_TRANSFORM_DESC_SCALE_TYPE);
  REQUIRE_SUPPORT(find_element_type(scale), "the scale type is {}", scale);
  const bool on_device =
      transform.get(CUBLASLT_MATRIX_TRANSFORM_DESC_POINTER_MODE) == CUBLASLT_POINTER_MODE_DEVICE;
  const Layout output = TRY(read_layout("C", c_layout, c));
  // A term with no layout or no factor is left out.
  Sum sum{constant(0), output.operand, constant(0), output.operand, output.operand};
  const auto read_term = [&](const char* factor_name, Pointer factor, const char* name,
                             const void* elements, const void* layout, int operation,
                             Operand& factor_out, Operand& term_out) -> Result<> {
    if (!layout || !factor.address) return {};
    TRY(check_operation("the operation", operation));
    Layout term = TRY(read_layout(name, layout, elements));
    term.operand = term.operand.under(operation);
    TRY(check_shape(term, output.operand.rows(), output.operand.columns(), output));
    factor_out = TRY(scalars(factor_name, factor.as(scale), on_device));
    term_out = term.operand;
    return {};
  };
  TRY(read_term("alpha", alpha, "A", a, a_layout,
                transform.get(CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSA), sum.alpha, sum.a));
  TRY(read_term("beta", beta, "B", b, b_layout,
                transform.get(CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSB), sum.beta, sum.b));
  return submit({stream}, sum.operands(), sum, output.batch);
}

}  // namespace gpumock::cublas
