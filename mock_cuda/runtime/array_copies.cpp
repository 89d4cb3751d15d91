// The copies that name an array and a place in it by themselves.
#include <optional>

#include "mock_cuda/runtime/abi/entry_points.hpp"
#include "mock_cuda/runtime/arrays.hpp"
#include "mock_cuda/runtime/copies.hpp"

namespace gpumock::cudart {
namespace {

// A place in an array, or else memory.
struct Side {
  bool is_array = false;
  CUarray array = nullptr;
  size_t x = 0, y = 0;
  const void* memory = nullptr;
  size_t pitch = 0;
};

Side in_array(cudaArray_const_t array, size_t x, size_t y) {
  return {true, driver_array(array), x, y};
}
Side in_memory(const void* memory, size_t pitch = 0) { return {.memory = memory, .pitch = pitch}; }

Result<CUDA_MEMCPY3D> rows_between(const Side& to, const Side& from, size_t width, size_t height,
                                   cudaMemcpyKind kind) {
  CUDA_MEMCPY3D copy =
      TRY(row_copy(const_cast<void*>(to.memory), to.is_array ? width : to.pitch, from.memory,
                   from.is_array ? width : from.pitch, width, height, kind));
  REQUIRE((!to.is_array || copy.dstMemoryType != CU_MEMORYTYPE_HOST) &&
              (!from.is_array || copy.srcMemoryType != CU_MEMORYTYPE_HOST),
          cudaErrorInvalidMemcpyDirection, "kind is {}, but an array is on the device",
          number(kind));
  if (to.is_array) copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
  if (from.is_array) copy.srcMemoryType = CU_MEMORYTYPE_ARRAY;
  copy.dstArray = to.array;
  copy.dstXInBytes = to.x;
  copy.dstY = to.y;
  copy.srcArray = from.array;
  copy.srcXInBytes = from.x;
  copy.srcY = from.y;
  return copy;
}

Result<> copy_rectangle(const Side& to, const Side& from, size_t width, size_t height,
                        cudaMemcpyKind kind, std::optional<cudaStream_t> stream = std::nullopt) {
  if (width == 0 || height == 0) return {};
  for (const Side& side : {to, from}) {
    if (side.is_array) TRY(shape_of(side.array));
  }
  return perform(TRY(rows_between(to, from, width, height, kind)), stream);
}

// Takes an array's rows as one run of bytes.
class Cursor {
 public:
  Cursor() = default;
  static Result<Cursor> at(const Side& side, size_t count) {
    if (!side.is_array) return Cursor(side, 0);
    const auto [row, rows, slices] = TRY(shape_of(side.array)).extent();
    const size_t offset = core::saturating_add(core::saturating_multiply(side.y, row), side.x);
    if (!core::fits_within(offset, count, row * rows)) {
      return core::reject(Rule::out_of_bounds, cudaErrorInvalidValue,
                          fmt::format("{} bytes from ({}, {}) leave an array of {} bytes x {}",
                                      count, side.x, side.y, row, rows));
    }
    Cursor cursor({true, side.array}, row);
    cursor.advance(offset);
    return cursor;
  }

  size_t rest_of_row() const { return side_.is_array ? row_ - side_.x : SIZE_MAX; }
  bool has_whole_rows_of(size_t width) const {
    return !side_.is_array || (side_.x == 0 && row_ == width);
  }
  Side with_pitch(size_t pitch) const {
    return side_.is_array ? side_ : in_memory(side_.memory, pitch);
  }
  void advance(size_t bytes) {
    if (!side_.is_array) {
      side_.memory = as<const void*>(as<CUdeviceptr>(side_.memory) + bytes);
      return;
    }
    side_.y += (side_.x + bytes) / row_;
    side_.x = (side_.x + bytes) % row_;
  }

 private:
  Cursor(const Side& side, size_t row) : side_(side), row_(row) {}

  Side side_;
  size_t row_;
};

Result<> copy_run(const Side& destination, const Side& source, size_t count, cudaMemcpyKind kind,
                  std::optional<cudaStream_t> stream = std::nullopt) {
  if (count == 0) return {};
  Cursor to = TRY(Cursor::at(destination, count));
  Cursor from = TRY(Cursor::at(source, count));
  while (count > 0) {
    const size_t width = std::min({count, to.rest_of_row(), from.rest_of_row()});
    const size_t height =
        to.has_whole_rows_of(width) && from.has_whole_rows_of(width) ? count / width : 1;
    TRY(perform(
        TRY(rows_between(to.with_pitch(width), from.with_pitch(width), width, height, kind)),
        stream));
    to.advance(width * height);
    from.advance(width * height);
    count -= width * height;
  }
  return {};
}

}  // namespace

Result<> memcpy_2d_to_array(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch,
                            size_t width, size_t height, cudaMemcpyKind kind) {
  return copy_rectangle(in_array(to, x, y), in_memory(from, pitch), width, height, kind);
}

Result<> memcpy_2d_to_array_async(cudaArray_t to, size_t x, size_t y, const void* from,
                                  size_t pitch, size_t width, size_t height, cudaMemcpyKind kind,
                                  cudaStream_t stream) {
  return copy_rectangle(in_array(to, x, y), in_memory(from, pitch), width, height, kind, stream);
}

Result<> memcpy_2d_from_array(void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y,
                              size_t width, size_t height, cudaMemcpyKind kind) {
  return copy_rectangle(in_memory(to, pitch), in_array(from, x, y), width, height, kind);
}

Result<> memcpy_2d_from_array_async(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                    size_t y, size_t width, size_t height, cudaMemcpyKind kind,
                                    cudaStream_t stream) {
  return copy_rectangle(in_memory(to, pitch), in_array(from, x, y), width, height, kind, stream);
}

Result<> memcpy_2d_array_to_array(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from,
                                  size_t from_x, size_t from_y, size_t width, size_t height,
                                  cudaMemcpyKind kind) {
  return copy_rectangle(in_array(to, to_x, to_y), in_array(from, from_x, from_y), width, height,
                        kind);
}

Result<> memcpy_to_array(cudaArray_t to, size_t x, size_t y, const void* from, size_t count,
                         cudaMemcpyKind kind) {
  return copy_run(in_array(to, x, y), in_memory(from), count, kind);
}

Result<> memcpy_to_array_async(cudaArray_t to, size_t x, size_t y, const void* from, size_t count,
                               cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_run(in_array(to, x, y), in_memory(from), count, kind, stream);
}

Result<> memcpy_from_array(void* to, cudaArray_const_t from, size_t x, size_t y, size_t count,
                           cudaMemcpyKind kind) {
  return copy_run(in_memory(to), in_array(from, x, y), count, kind);
}

Result<> memcpy_from_array_async(void* to, cudaArray_const_t from, size_t x, size_t y, size_t count,
                                 cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_run(in_memory(to), in_array(from, x, y), count, kind, stream);
}

Result<> memcpy_array_to_array(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from,
                               size_t from_x, size_t from_y, size_t count, cudaMemcpyKind kind) {
  return copy_run(in_array(to, to_x, to_y), in_array(from, from_x, from_y), count, kind);
}

}  // namespace gpumock::cudart
