// The host's access to the variables of a SPIR-V program, on which SYCL's device_global rests.

#include "mock_opencl/abi/entry_points.hpp"
#include "mock_opencl/api/host_transfer.hpp"
#include "mock_opencl/objects/program.hpp"

namespace gpumock::opencl {
namespace {

Result<> transfer_variable(Submission& submission, const HostTransfer& transfer, cl_program handle,
                           const char* given_name, size_t size, size_t offset) {
  Program& program = TRY(lookup_beside<Program>(submission.queue(), handle, Program::role));
  const std::string name = TRY(core::host_string(given_name, CL_INVALID_VALUE, "name"));
  engine::LoadedModule& loaded = TRY(program.load_for(submission.queue().device()));
  const auto* variable = device_code::find_by_name(loaded.module().variables, name);
  REQUIRE(variable, CL_INVALID_ARG_VALUE, "{} has no variable \"{}\"", program.describe(), name);
  REQUIRE(core::fits_within(offset, size, variable->size), CL_INVALID_VALUE,
          "offset is {} and size is {}, but \"{}\" has {} bytes", offset, size, name,
          variable->size);
  core::Allocation& memory = TRY(loaded.variable(*variable));
  return transfer.submit(submission, memory.place_of(memory.address()).advanced(offset), {},
                         {size});
}

}  // namespace

Result<> enqueue_read_global_variable(Submission& submission, cl_program program, const char* name,
                                      cl_bool blocking, size_t size, size_t offset, void* pointer) {
  return transfer_variable(submission,
                           {read_global_variable_command, Direction::to_host, blocking, pointer},
                           program, name, size, offset);
}

Result<> enqueue_write_global_variable(Submission& submission, cl_program program, const char* name,
                                       cl_bool blocking, size_t size, size_t offset,
                                       const void* pointer) {
  return transfer_variable(submission,
                           {write_global_variable_command, Direction::to_device, blocking, pointer},
                           program, name, size, offset);
}

}  // namespace gpumock::opencl
