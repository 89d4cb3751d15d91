// The copies of vectors and matrices between the host and the device.
#include <optional>

#include "mock_cuda/cublas/api/bodies.hpp"
#include "mock_cuda/cublas/api/checks.hpp"
#include "mock_cuda/cublas/objects/driver.hpp"

namespace gpumock::cublas {
namespace {

// With no stream, the copy is synchronous.
Result<> copy_columns(Index rows, Index columns, Index size, const void* from, Index from_step,
                      void* to, Index to_step, std::optional<cudaStream_t> stream) {
  TRY(check_sizes({{"the number of rows", rows}, {"the number of columns", columns}}));
  if (rows == 0 || columns == 0) return {};
  REQUIRE_VALUE(size > 0, "elemSize is {}", size);
  REQUIRE_VALUE(from_step > 0 && to_step > 0, "the strides are {} and {}, but must be positive",
                from_step, to_step);
  REQUIRE(from_step >= rows && to_step >= rows, CUBLAS_STATUS_MAPPING_ERROR,
          "the leading dimensions are {} and {}, but there are {} rows", from_step, to_step, rows);
  REQUIRE(from && to, CUBLAS_STATUS_MAPPING_ERROR, "the {} is null",
          from ? "destination" : "source");
  const auto bytes = [&](Index elements) { return core::saturating_multiply(elements, size); };
  const auto source = reinterpret_cast<CUdeviceptr>(from),
             destination = reinterpret_cast<CUdeviceptr>(to);
  const auto copy = [&]() -> Result<> {
    TRY(enter_context());
    if (columns == 1 || (from_step == rows && to_step == rows)) {
      const std::size_t all = core::saturating_multiply(bytes(rows), columns);
      return stream ? driver(&Driver::cuMemcpyAsync, destination, source, all, *stream)
                    : driver(&Driver::cuMemcpy, destination, source, all);
    }
    const CUDA_MEMCPY2D box{.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                            .srcDevice = source,
                            .srcPitch = bytes(from_step),
                            .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                            .dstDevice = destination,
                            .dstPitch = bytes(to_step),
                            .WidthInBytes = bytes(rows),
                            .Height = static_cast<std::size_t>(columns)};
    return stream ? driver(&Driver::cuMemcpy2DAsync, &box, *stream)
                  : driver(&Driver::cuMemcpy2DUnaligned, &box);
  };
  return failing_with(CUBLAS_STATUS_MAPPING_ERROR, copy());
}

}  // namespace

Result<> copy_vector(Index n, Index size, const void* x, Index incx, void* y, Index incy) {
  return copy_columns(1, n, size, x, incx, y, incy, {});
}

Result<> copy_vector_async(Index n, Index size, const void* x, Index incx, void* y, Index incy,
                           cudaStream_t stream) {
  return copy_columns(1, n, size, x, incx, y, incy, stream);
}

Result<> copy_matrix(Index rows, Index columns, Index size, const void* a, Index lda, void* b,
                     Index ldb) {
  return copy_columns(rows, columns, size, a, lda, b, ldb, {});
}

Result<> copy_matrix_async(Index rows, Index columns, Index size, const void* a, Index lda, void* b,
                           Index ldb, cudaStream_t stream) {
  return copy_columns(rows, columns, size, a, lda, b, ldb, stream);
}

}  // namespace gpumock::cublas
