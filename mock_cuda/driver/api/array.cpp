// Arrays and mipmapped arrays.
#include "mock_cuda/driver/objects/array.hpp"

#include <bit>

#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/objects/memory.hpp"

namespace gpumock::cuda {
namespace {

using cuda_hip::ArrayShape;
using cuda_hip::MipmappedArray;

// The attributes that bound its width, height and depth. 0 is for one that it lacks.
using SizeLimits = std::array<int, 3>;

#define MOST(name) CU_DEVICE_ATTRIBUTE_MAXIMUM_##name

// It must keep to one of them.
std::vector<SizeLimits> limits_for(const ArrayShape& shape, bool is_mipmapped) {
  const bool is_surface = shape.has(ArrayShape::for_surfaces);
  const auto either = [&](SizeLimits texture, SizeLimits surface) {
    return std::vector{is_surface ? surface : texture};
  };
  switch (shape.texture_shape()) {
    case core::TextureShape::line:
      return either({is_mipmapped ? MOST(TEXTURE1D_MIPMAPPED_WIDTH) : MOST(TEXTURE1D_WIDTH)},
                    {MOST(SURFACE1D_WIDTH)});
    case core::TextureShape::plane:
      if (shape.has(ArrayShape::for_gathers))
        return {{MOST(TEXTURE2D_GATHER_WIDTH), MOST(TEXTURE2D_GATHER_HEIGHT)}};
      if (is_mipmapped)
        return {{MOST(TEXTURE2D_MIPMAPPED_WIDTH), MOST(TEXTURE2D_MIPMAPPED_HEIGHT)}};
      return either({MOST(TEXTURE2D_WIDTH), MOST(TEXTURE2D_HEIGHT)},
                    {MOST(SURFACE2D_WIDTH), MOST(SURFACE2D_HEIGHT)});
    case core::TextureShape::volume:
      if (is_surface)
        return {{MOST(SURFACE3D_WIDTH), MOST(SURFACE3D_HEIGHT), MOST(SURFACE3D_DEPTH)}};
      return {{MOST(TEXTURE3D_WIDTH), MOST(TEXTURE3D_HEIGHT), MOST(TEXTURE3D_DEPTH)},
              {MOST(TEXTURE3D_WIDTH_ALTERNATE), MOST(TEXTURE3D_HEIGHT_ALTERNATE),
               MOST(TEXTURE3D_DEPTH_ALTERNATE)}};
    case core::TextureShape::lines:
      return either({MOST(TEXTURE1D_LAYERED_WIDTH), 0, MOST(TEXTURE1D_LAYERED_LAYERS)},
                    {MOST(SURFACE1D_LAYERED_WIDTH), 0, MOST(SURFACE1D_LAYERED_LAYERS)});
    case core::TextureShape::planes:
      return either({MOST(TEXTURE2D_LAYERED_WIDTH), MOST(TEXTURE2D_LAYERED_HEIGHT),
                     MOST(TEXTURE2D_LAYERED_LAYERS)},
                    {MOST(SURFACE2D_LAYERED_WIDTH), MOST(SURFACE2D_LAYERED_HEIGHT),
                     MOST(SURFACE2D_LAYERED_LAYERS)});
    case core::TextureShape::cube:
      return either({MOST(TEXTURECUBEMAP_WIDTH)}, {MOST(SURFACECUBEMAP_WIDTH)});
    default:
      return either({MOST(TEXTURECUBEMAP_LAYERED_WIDTH), 0, MOST(TEXTURECUBEMAP_LAYERED_LAYERS)},
                    {MOST(SURFACECUBEMAP_LAYERED_WIDTH), 0, MOST(SURFACECUBEMAP_LAYERED_LAYERS)});
  }
}

#undef MOST

Result<> check_size(const ArrayShape& shape, bool is_mipmapped) {
  const std::array sizes{shape.width, shape.height, shape.depth};
  std::string excess;
  for (const SizeLimits& limits : limits_for(shape, is_mipmapped)) {
    excess.clear();
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
      if (limits[axis] != 0 && std::cmp_greater(sizes[axis], limit(limits[axis])))
        excess = fmt::format("{} is more than the device's {}", sizes[axis], limit(limits[axis]));
    }
    if (excess.empty()) break;
  }
  REQUIRE_VALID(excess.empty(), "the size is {} x {} x {}, and {}", shape.width, shape.height,
                shape.depth, excess);
  return {};
}

struct ArrayRequest {
  Context* context = nullptr;
  ArrayShape shape;

  cuda_hip::ArrayAllocator allocator() const {
    return [this](const core::Kind& kind, size_t size) -> Result<cuda_hip::Memory&> {
      return static_cast<cuda_hip::Memory&>(
          TRY(allocate_memory(new Memory(kind, Location::device, size, *context))));
    };
  }
};

Result<ArrayRequest> read_request(const CUDA_ARRAY3D_DESCRIPTOR* descriptor, bool is_mipmapped) {
  Context& context = TRY(current_context());
  TRY(check_unsafe_call());
  const auto shape = std::bit_cast<ArrayShape>(TRY(given(descriptor, "the descriptor")));
  if (shape.has(CUDA_ARRAY3D_SPARSE | CUDA_ARRAY3D_DEFERRED_MAPPING))
    return core::unsupported(CUDA_ERROR_NOT_SUPPORTED, "sparse arrays and deferred mapping");
  TRY(shape.check());
  TRY(check_size(shape, is_mipmapped));
  return ArrayRequest{&context, shape};
}

template <typename Handle>
Result<> give_handle(Handle* output, const core::Object& object) {
  return give(output, static_cast<Handle>(const_cast<void*>(object.address())));
}

Result<> destroy_array(const void* handle, const core::Kind& kind, const char* role) {
  TRY(check_unsafe_call());
  auto& array = static_cast<cuda_hip::ArrayStorage&>(
      TRY(core::lookup_for_release(handle, kind, CUDA_ERROR_INVALID_HANDLE, role)));
  // The driver takes a level, and leaves it to its mipmapped array.
  if (array.is_driver_owned()) return {};
  Context& context = *static_cast<Memory&>(array.memory()).context();
  return array.destroy_after([&] { return context.await_work(); });
}

Result<MipmappedArray&> lookup_mipmapped(CUmipmappedArray handle, CUresult code) {
  return static_cast<MipmappedArray&>(
      TRY(core::lookup(handle, array_kinds.mipmapped_array, code, "hMipmappedArray")));
}

// For the queries that only kinds of array answer that cannot be made here.
Result<> reject_plain(const core::Object& array, const char* needed) {
  return core::reject(Rule::invalid_call, CUDA_ERROR_INVALID_VALUE,
                      fmt::format("{} was not made {}", array.describe(), needed), {&array});
}

}  // namespace

Result<> array_3d_create(CUarray* output, const CUDA_ARRAY3D_DESCRIPTOR* descriptor) {
  const ArrayRequest request = TRY(read_request(descriptor, /*is_mipmapped=*/false));
  TRY(given(output, "pHandle"));
  return give_handle(output, TRY(Array::create(array_kinds, request.shape, *request.context,
                                               request.allocator())));
}

Result<> array_create(CUarray* output, const CUDA_ARRAY_DESCRIPTOR* descriptor) {
  const CUDA_ARRAY_DESCRIPTOR& p = TRY(given(descriptor, "the descriptor"));
  const auto deep = std::bit_cast<CUDA_ARRAY3D_DESCRIPTOR>(
      ArrayShape{p.Width, p.Height, 0, {number(p.Format), p.NumChannels}});
  return array_3d_create(output, &deep);
}

Result<> array_destroy(CUarray handle) {
  return destroy_array(handle, array_kinds.array, "hArray");
}

Result<> array_3d_get_descriptor(CUDA_ARRAY3D_DESCRIPTOR* output, CUarray handle) {
  return give(output, std::bit_cast<CUDA_ARRAY3D_DESCRIPTOR>(TRY(lookup_array(handle)).shape()));
}

Result<> array_get_descriptor(CUDA_ARRAY_DESCRIPTOR* output, CUarray handle) {
  const auto p = std::bit_cast<CUDA_ARRAY3D_DESCRIPTOR>(TRY(lookup_array(handle)).shape());
  return give(output, {p.Width, p.Height, p.Format, p.NumChannels});
}

Result<> array_get_plane(CUarray* /*output*/, CUarray handle, unsigned /*plane*/) {
  return reject_plain(TRY(lookup_array(handle)), "with planes");
}

Result<> array_get_memory_requirements(CUDA_ARRAY_MEMORY_REQUIREMENTS* /*output*/, CUarray handle,
                                       CUdevice /*device*/) {
  return reject_plain(TRY(lookup_array(handle, "array", CUDA_ERROR_INVALID_VALUE)),
                      "for deferred mapping");
}

Result<> array_get_sparse_properties(CUDA_ARRAY_SPARSE_PROPERTIES* /*output*/, CUarray handle) {
  return reject_plain(TRY(lookup_array(handle, "array", CUDA_ERROR_INVALID_VALUE)), "sparse");
}

Result<> mipmapped_array_create(CUmipmappedArray* output, const CUDA_ARRAY3D_DESCRIPTOR* descriptor,
                                unsigned levels) {
  const ArrayRequest request = TRY(read_request(descriptor, /*is_mipmapped=*/true));
  TRY(given(output, "pHandle"));
  return give_handle(output, TRY(MipmappedArray::create(array_kinds, request.shape, levels,
                                                        *request.context, request.allocator())));
}

Result<> mipmapped_array_destroy(CUmipmappedArray handle) {
  return destroy_array(handle, array_kinds.mipmapped_array, "hMipmappedArray");
}

Result<> mipmapped_array_get_level(CUarray* output, CUmipmappedArray handle, unsigned level) {
  const MipmappedArray& whole = TRY(lookup_mipmapped(handle, CUDA_ERROR_INVALID_HANDLE));
  return give_handle(output, TRY(whole.level(level)));
}

Result<> mipmapped_array_get_memory_requirements(CUDA_ARRAY_MEMORY_REQUIREMENTS* /*output*/,
                                                 CUmipmappedArray handle, CUdevice /*device*/) {
  return reject_plain(TRY(lookup_mipmapped(handle, CUDA_ERROR_INVALID_VALUE)),
                      "for deferred mapping");
}

Result<> mipmapped_array_get_sparse_properties(CUDA_ARRAY_SPARSE_PROPERTIES* /*output*/,
                                               CUmipmappedArray handle) {
  return reject_plain(TRY(lookup_mipmapped(handle, CUDA_ERROR_INVALID_VALUE)), "sparse");
}

}  // namespace gpumock::cuda
