#include "mock_opencl/api/buffer.hpp"

#include "mock_opencl/abi/entry_points.hpp"
#include "mock_opencl/api/context.hpp"
#include "mock_opencl/api/memory.hpp"

namespace gpumock::opencl {

Result<Memory&> lookup_buffer(const Queue& queue, cl_mem handle, const Role& role) {
  Memory& memory = TRY(lookup_beside<Memory>(queue, handle, role));
  REQUIRE(memory.is_buffer(), CL_INVALID_MEM_OBJECT, "{} is {}, an image, not a buffer",
          role.text(), memory.describe());
  return memory;
}

Result<core::Place> buffer_range(Memory& buffer, size_t offset, size_t size) {
  TRY(core::require_within(buffer, buffer.size(), offset, size, CL_INVALID_VALUE));
  return buffer.place().advanced(offset);
}

Result<cl_mem> create_buffer_with_properties(Context& context, const cl_mem_properties* properties,
                                             cl_mem_flags flags, size_t size, void* host_pointer) {
  const bool has_property_list = TRY(check_memory_properties(properties));
  TRY(check_memory_flags(flags));
  TRY(check_allocation_size(context, size));
  if (const auto* svm = host_pointer ? find_own_allocation(host_pointer) : nullptr;
      svm && svm->is_live() && has_any(flags, CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) {
    TRY(core::require_within(*svm, svm->size(), svm->offset_of(host_pointer), size,
                             CL_INVALID_BUFFER_SIZE));
  }
  const core::Place contents = TRY(check_host_pointer(flags, host_pointer, size));
  return make_memory(new Memory(context, {.flags = flags,
                                          .size = size,
                                          .host_pointer = host_pointer,
                                          .has_property_list = has_property_list}),
                     contents, {size});
}

Result<cl_mem> create_buffer(Context& context, cl_mem_flags flags, size_t size,
                             void* host_pointer) {
  return create_buffer_with_properties(context, nullptr, flags, size, host_pointer);
}

Result<cl_mem> create_sub_buffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type,
                                 const void* info) {
  Memory& parent = TRY(lookup<Memory>(handle, "buffer"));
  REQUIRE(parent.is_buffer() && !parent.parent(), CL_INVALID_MEM_OBJECT,
          "buffer is {}, which is an image or itself a sub-buffer", parent.describe());
  flags = TRY(derive_flags(flags, parent));
  REQUIRE(type == CL_BUFFER_CREATE_TYPE_REGION, CL_INVALID_VALUE, "buffer_create_type is {:#x}",
          type);
  const cl_buffer_region region = TRY(core::host_array(
      static_cast<const cl_buffer_region*>(info), 1, CL_INVALID_VALUE, "buffer_create_info"))[0];
  REQUIRE(region.size > 0, CL_INVALID_BUFFER_SIZE, "the region's size is 0");
  REQUIRE(core::fits_within(region.origin, region.size, parent.size()), CL_INVALID_VALUE,
          "a region of {} bytes at {} leaves {}", region.size, region.origin, parent.describe());
  const size_t alignment =
      parent.context().limits().get<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
  REQUIRE(region.origin % alignment == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET,
          "the region's origin is {}, but the device needs a multiple of {}", region.origin,
          alignment);
  return handle_of(create<Memory>(
      parent.context(),
      Memory::Request{
          .flags = flags, .size = region.size, .parent = &parent, .offset = region.origin}));
}

}  // namespace gpumock::opencl
