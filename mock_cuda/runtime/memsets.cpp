// Every memset is rows of bytes to the driver.
#include <optional>

#include "core/sim/allocation.hpp"
#include "mock_cuda/runtime/abi/entry_points.hpp"

namespace gpumock::cudart {
namespace {

// With no stream, it is the synchronous call. An empty one does not even touch its stream.
Result<> fill_rows(void* address, size_t pitch, int value, size_t width, size_t height,
                   std::optional<cudaStream_t> stream) {
  if (width == 0 || height == 0) return {};
  return stream ? driver(&Driver::cuMemsetD2D8Async, address, pitch, value, width, height, *stream)
                : driver(&Driver::cuMemsetD2D8, address, pitch, value, width, height);
}

bool lies_in_one_allocation(const cudaPitchedPtr& box, size_t width, size_t rows) {
  const core::Allocation* allocation = core::find_allocation(box.ptr);
  const size_t bytes = core::saturating_add(core::saturating_multiply(rows - 1, box.pitch), width);
  return allocation &&
         core::saturating_add(allocation->offset_of(box.ptr), bytes) <= allocation->size();
}

Result<> fill_box(const cudaPitchedPtr& box, int value, const cudaExtent& extent,
                  std::optional<cudaStream_t> stream) {
  if (extent.width == 0 || extent.height == 0 || extent.depth == 0) return {};
  REQUIRE_VALID(extent.height <= box.ysize, "the height is {}, but ysize is {}", extent.height,
                box.ysize);
  REQUIRE_VALID(extent.depth == 1 || extent.width <= box.pitch,
                "the width is {}, but the pitch is {}", extent.width, box.pitch);
  const size_t spanned_rows =
      core::saturating_add(core::saturating_multiply(extent.depth - 1, box.ysize), extent.height);
  // The driver must see a bad box whole. A capture takes any layer, so there might be no end to
  // them, and a layer might land in another allocation.
  if (extent.height == box.ysize || !lies_in_one_allocation(box, extent.width, spanned_rows)) {
    return fill_rows(box.ptr, box.pitch, value, extent.width, spanned_rows, stream);
  }
  const size_t layer_bytes = core::saturating_multiply(box.pitch, box.ysize);
  auto layer = as<CUdeviceptr>(box.ptr);
  for (size_t z = 0; z < extent.depth; ++z, layer = core::saturating_add(layer, layer_bytes)) {
    TRY(fill_rows(as<void*>(layer), box.pitch, value, extent.width, extent.height, stream));
  }
  return {};
}

}  // namespace

Result<> memset_linear(void* address, int value, size_t size) {
  return fill_rows(address, 0, value, size, 1, std::nullopt);
}

Result<> memset_async(void* address, int value, size_t size, cudaStream_t stream) {
  return fill_rows(address, 0, value, size, 1, stream);
}

Result<> memset_2d(void* address, size_t pitch, int value, size_t width, size_t height) {
  return fill_rows(address, pitch, value, width, height, std::nullopt);
}

Result<> memset_2d_async(void* address, size_t pitch, int value, size_t width, size_t height,
                         cudaStream_t stream) {
  return fill_rows(address, pitch, value, width, height, stream);
}

Result<> memset_3d(cudaPitchedPtr box, int value, cudaExtent extent) {
  return fill_box(box, value, extent, std::nullopt);
}

Result<> memset_3d_async(cudaPitchedPtr box, int value, cudaExtent extent, cudaStream_t stream) {
  return fill_box(box, value, extent, stream);
}

}  // namespace gpumock::cudart
