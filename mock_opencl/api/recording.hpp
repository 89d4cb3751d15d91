// What every clCommand* function shares. It records what clEnqueue* would enqueue.
#pragma once

#include "mock_opencl/api/submission.hpp"
#include "mock_opencl/objects/command_buffer.hpp"

namespace gpumock::opencl {

class Recording : public Submission {
 public:
  // In place of prepare().
  Result<> prepare_in(cl_command_buffer_khr handle, cl_command_queue queue,
                      const cl_properties* properties, cl_uint count,
                      const cl_sync_point_khr* waits, cl_sync_point_khr* point,
                      cl_mutable_command_khr* edit);

  CommandBuffer& buffer() const { return *buffer_; }

  Result<> submit(cl_command_type type, core::Command&& command, cl_bool blocking,
                  core::Ordering ordering) override;

 private:
  CommandBuffer* buffer_ = nullptr;
  CommandBuffer::Nodes needs_;
  cl_sync_point_khr* point_ = nullptr;
};

// Of a recorded launch. None without cl_khr_command_buffer_mutable_dispatch.
cl_bitfield updatable_fields(const Queue& queue);

}  // namespace gpumock::opencl
