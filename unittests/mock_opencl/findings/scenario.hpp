// A small OpenCL program's objects, for the tests that run one program under many schedules.
#pragma once

#include <array>

#include "unittests/mock_opencl/findings/support.hpp"

namespace gpumock::tests {

// Finishes its queues and releases everything when it ends.
class ClScenario {
 public:
  static constexpr std::size_t size = 256;
  using Bytes = std::array<unsigned char, size>;

  ClScenario();
  ClScenario(const ClScenario&) = delete;
  ClScenario& operator=(const ClScenario&) = delete;
  ~ClScenario();

  cl_command_queue make_queue(cl_command_queue_properties flags = 0);
  // Of `size` bytes, as the next is.
  cl_mem make_buffer(cl_mem_flags flags = 0, void* host_pointer = nullptr);
  void* make_device_usm() const;
  cl_mem make_sub_buffer(cl_mem parent, cl_buffer_region region);
  cl_event make_user_event();
  // `scale(global float*, float)`, with a stand-in that writes the buffer.
  cl_kernel make_scale(cl_mem argument);

  // Each enqueues without blocking, after `after` if that is not null, and gives the event.
  cl_event fill(cl_command_queue queue, cl_mem target, cl_event after = nullptr,
                cl_buffer_region region = {0, size});
  cl_event write(cl_command_queue queue, cl_mem target, const void* source,
                 cl_event after = nullptr);
  cl_event read(cl_command_queue queue, cl_mem source, void* target, cl_event after = nullptr);
  cl_event launch(cl_command_queue queue, cl_kernel kernel, cl_event after = nullptr);
  // Blocks.
  void* map(cl_command_queue queue, cl_mem memory, cl_map_flags flags) const;

  template <typename Handle>
  Handle keep(Handle handle) {
    kept_.emplace_back(kind_name<Handle>, handle);
    return handle;
  }

 private:
  std::vector<std::pair<std::string, void*>> kept_;

 public:
  cl_platform_id platform = all_platforms().at(0);
  cl_device_id device = devices_of(platform).at(0);
  cl_context context = keep(new_context());
  cl_command_queue first = make_queue(CL_QUEUE_PROFILING_ENABLE);
  cl_command_queue second = make_queue();
  cl_mem buffer = make_buffer();
  Bytes host{};
};

}  // namespace gpumock::tests
