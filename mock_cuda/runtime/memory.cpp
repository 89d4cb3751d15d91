// Allocation, where the runtime allows a size of 0, and what an address is.
#include "mock_cuda/runtime/abi/entry_points.hpp"

namespace gpumock::cudart {

Result<> malloc_device(void** address, size_t size) {
  return size == 0 ? give(address, nullptr) : driver(&Driver::cuMemAlloc, address, size);
}

Result<> malloc_managed(void** address, size_t size, unsigned flags) {
  return size == 0 ? give(address, nullptr)
                   : driver(&Driver::cuMemAllocManaged, address, size, flags);
}

Result<> host_alloc(void** address, size_t size, unsigned flags) {
  return size == 0 ? give(address, nullptr) : driver(&Driver::cuMemHostAlloc, address, size, flags);
}

Result<> malloc_host(void** address, size_t size) { return host_alloc(address, size, 0); }

Result<> malloc_pitch(void** address, size_t* pitch, size_t width, size_t height) {
  if (width > 0 && height > 0)
    return driver(&Driver::cuMemAllocPitch, address, pitch, width, height, 4U);
  TRY(give(pitch, 0, "pitch"));
  return give(address, nullptr);
}

Result<> malloc_3d(cudaPitchedPtr* output, cudaExtent extent) {
  cudaPitchedPtr& box = TRY(given(output, "pitchedDevPtr"));
  TRY(malloc_pitch(&box.ptr, &box.pitch, extent.width,
                   core::saturating_multiply(extent.height, extent.depth)));
  box.xsize = extent.width;
  box.ysize = extent.height;
  return {};
}

Result<> pointer_get_attributes(cudaPointerAttributes* output, const void* address) {
  cudaPointerAttributes answer{};
  unsigned is_managed = 0;
  CUpointer_attribute names[] = {
      CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
      CU_POINTER_ATTRIBUTE_DEVICE_POINTER, CU_POINTER_ATTRIBUTE_HOST_POINTER,
      CU_POINTER_ATTRIBUTE_IS_MANAGED};
  void* values[] = {&answer.type, &answer.device, &answer.devicePointer, &answer.hostPointer,
                    &is_managed};
  TRY(driver(&Driver::cuPointerGetAttributes, std::size(names), &names[0], &values[0], address));
  if (is_managed != 0) answer.type = cudaMemoryTypeManaged;
  return give(output, answer, "attributes");
}

Result<cudaChannelFormatDesc> create_channel_desc(int x, int y, int z, int w,
                                                  cudaChannelFormatKind kind) {
  return cudaChannelFormatDesc{x, y, z, w, kind};
}

}  // namespace gpumock::cudart
