#include "mock_opencl/abi/entry_points.hpp"
#include "mock_opencl/api/buffer.hpp"
#include "mock_opencl/api/submission.hpp"

namespace gpumock::opencl {

Result<> enqueue_native_kernel(Submission& submission, void (*function)(void*), void* block,
                               size_t block_size, cl_uint buffer_count, const cl_mem* buffers,
                               const void** locations) {
  const Properties& device = submission.queue().device().properties();
  REQUIRE(has_any(device.get<cl_bitfield>(CL_DEVICE_EXECUTION_CAPABILITIES), CL_EXEC_NATIVE_KERNEL),
          CL_INVALID_OPERATION, "the device runs no native kernels");
  REQUIRE(function, CL_INVALID_VALUE, "user_func is null");
  REQUIRE(!block || block_size > 0, CL_INVALID_VALUE, "cb_args is 0, but args is not null");
  REQUIRE(buffer_count > 0 || (!buffers && !locations), CL_INVALID_VALUE,
          "num_mem_objects is 0, but mem_list or args_mem_loc is given");
  const auto given = TRY(
      core::host_array(static_cast<const std::byte*>(block), block_size, CL_INVALID_VALUE, "args"));
  TRY(core::host_array(buffers, buffer_count, CL_INVALID_VALUE, "mem_list"));
  TRY(core::host_array(locations, buffer_count, CL_INVALID_VALUE, "args_mem_loc"));

  std::vector<std::byte> arguments(given.begin(), given.end());
  core::Command command;
  for (cl_uint i = 0; i < buffer_count; ++i) {
    const size_t offset =
        reinterpret_cast<std::uintptr_t>(locations[i]) - reinterpret_cast<std::uintptr_t>(block);
    REQUIRE(core::fits_within(offset, sizeof(void*), block_size), CL_INVALID_VALUE,
            "args_mem_loc[{}] does not point into args", i);
    std::byte* bytes = nullptr;
    if (buffers[i]) {
      Memory& buffer = TRY(lookup_buffer(submission.queue(), buffers[i], {"mem_list", i}));
      command.also_uses.emplace_back(&buffer);
      bytes = buffer.place().bytes();
      buffer.stop_checking_contents();
    }
    std::memcpy(&arguments[offset], &bytes, sizeof bytes);
  }
  command.action = core::HostCall{[function, arguments]() mutable {
    function(arguments.empty() ? nullptr : arguments.data());
  }};
  return submission.submit(CL_COMMAND_NATIVE_KERNEL, std::move(command));
}

}  // namespace gpumock::opencl
