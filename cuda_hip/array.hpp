// Arrays and mipmapped arrays. The two APIs give their formats and flags the same numbers.
#pragma once

#include <functional>
#include <vector>

#include "core/sim/texture.hpp"
#include "cuda_hip/memory.hpp"

namespace gpumock::cuda_hip {

struct ElementFormat {
  int number = 0;  // a CUarray_format or a hipArray_Format
  unsigned channels = 0;

  // Fails for one that neither API has, and for block-compressed and video formats.
  Result<PixelFormat> pixels() const;
};

// It is laid out as CUDA_ARRAY3D_DESCRIPTOR and HIP_ARRAY3D_DESCRIPTOR are.
struct ArrayShape {
  static constexpr unsigned layered = 1, for_surfaces = 2, cubemap = 4, for_gathers = 8;

  std::size_t width = 0, height = 0, depth = 0;  // 0 for a dimension that it lacks
  ElementFormat format;
  unsigned flags = 0;

  bool has(unsigned flag) const { return (flags & flag) != 0; }
  // All but the device's limits. The functions below need a shape that has passed.
  Result<> check() const;
  TextureShape texture_shape() const;
  std::size_t element_size() const;
  Extent extent() const;
  ArrayShape at_level(unsigned level) const;
};

// Each fake has its own, as it has MemoryKinds.
struct ArrayKinds {
  Kind array;
  Kind mipmapped_array;
  Kind memory{"array memory", "freed"};
};

// Gives device memory of that kind and size, from allocate_memory().
using ArrayAllocator = std::function<Result<Memory&>(const Kind& kind, std::size_t size)>;

// An array or a mipmapped array. Its bytes are an allocation whose address the application never
// learns, so all that is checked of memory is checked of them.
class ArrayStorage : public Object {
 public:
  Memory& memory() const { return *memory_; }
  // As free_after().
  Result<> destroy_after(const std::function<Result<>()>& wait);

 protected:
  // It ends with `parent`.
  ArrayStorage(const Kind& kind, Memory& memory, Object& parent);
  void on_death() override;

 private:
  Ref<Memory> memory_;
};

class Array : public ArrayStorage {
 public:
  // `owner` is the context or the device.
  static Result<Array&> create(const ArrayKinds& kinds, const ArrayShape& shape, Object& owner,
                               const ArrayAllocator& allocate);
  Array(const Kind& kind, const ArrayShape& shape, Memory& memory, std::size_t offset,
        Object& owner);

  const ArrayShape& shape() const { return shape_; }
  // A level ends with its mipmapped array, and not before.
  bool is_level() const { return is_driver_owned(); }
  Texture::Level layout() const;
  // One side of a copy. `x` is in bytes, and `name` is "source" or "destination".
  Result<Operand> resolve(const char* name, std::size_t x, std::size_t y, std::size_t z,
                          const Extent& extent) const;

 private:
  ArrayShape shape_;
  std::size_t offset_;
};

class MipmappedArray : public ArrayStorage {
 public:
  // The count is brought into the range that the shape allows.
  static Result<MipmappedArray&> create(const ArrayKinds& kinds, const ArrayShape& shape,
                                        unsigned levels, Object& owner,
                                        const ArrayAllocator& allocate);
  MipmappedArray(const Kind& kind, Memory& memory, Object& owner)
      : ArrayStorage(kind, memory, owner) {}

  const std::vector<Ref<Array>>& levels() const { return levels_; }
  Result<Array&> level(unsigned index) const;

 private:
  void on_death() override;

  std::vector<Ref<Array>> levels_;
};

}  // namespace gpumock::cuda_hip
