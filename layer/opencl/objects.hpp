// What the layer keeps of OpenCL's objects.
#pragma once

#include <CL/cl_icd.h>

#include <map>

#include "layer/commands.hpp"
#include "layer/handle_types.hpp"
#include "mock_opencl/global_variables_api.hpp"
#include "mock_opencl/mutable_dispatch_api.hpp"

namespace gpumock::layer::opencl {

// The declarations of provisional extensions, which hide those of the headers.
using gpumock::opencl::clCommandNDRangeKernelKHR;
using gpumock::opencl::clCreateCommandBufferKHR;
using gpumock::opencl::clEnqueueCommandBufferKHR;
using gpumock::opencl::clEnqueueReadGlobalVariableINTEL;
using gpumock::opencl::clEnqueueWriteGlobalVariableINTEL;
using gpumock::opencl::clFinalizeCommandBufferKHR;
using gpumock::opencl::clGetCommandBufferInfoKHR;
using gpumock::opencl::clGetMutableCommandInfoKHR;
using gpumock::opencl::clReleaseCommandBufferKHR;
using gpumock::opencl::clRetainCommandBufferKHR;
using gpumock::opencl::clUpdateMutableCommandsKHR;

// The next layer, or the loader's own dispatch.
extern cl_icd_dispatch driver;

struct HandleType : Kind {
  Code invalid;
  const char* role;
};

inline constexpr HandleType platform_type{{"cl_platform_id"}, CL_INVALID_PLATFORM, "platform"};
inline constexpr HandleType device_type{{"cl_device_id"}, CL_INVALID_DEVICE, "device"};
inline constexpr HandleType context_type{{"cl_context"}, CL_INVALID_CONTEXT, "context"};
inline constexpr HandleType queue_type{
    {"cl_command_queue"}, CL_INVALID_COMMAND_QUEUE, "command_queue"};
inline constexpr HandleType buffer_type{{"cl_mem"}, CL_INVALID_MEM_OBJECT, "memobj"};
inline constexpr HandleType sampler_type{{"cl_sampler"}, CL_INVALID_SAMPLER, "sampler"};
inline constexpr HandleType program_type{{"cl_program"}, CL_INVALID_PROGRAM, "program"};
inline constexpr HandleType kernel_type{{"cl_kernel"}, CL_INVALID_KERNEL, "kernel"};
inline constexpr HandleType event_type{{"cl_event"}, CL_INVALID_EVENT, "event"};
inline constexpr HandleType command_buffer_type{
    {"cl_command_buffer_khr"}, CL_INVALID_COMMAND_BUFFER_KHR, "command_buffer"};

inline constexpr Kind svm_kind{"SVM allocation", "freed"};
inline constexpr Kind host_usm_kind{"host USM allocation", "freed"};
inline constexpr Kind device_usm_kind{"device USM allocation", "freed"};
inline constexpr Kind shared_usm_kind{"shared USM allocation", "freed"};
inline constexpr Kind mapping_kind{"mapping", "unmapped"};

// Whose an object is. Either may be null, where it is not known.
struct Home {
  const void* driver = nullptr;  // only to compare
  Object* context = nullptr;
};

// Any but a queue.
class Plain : public Object {
 public:
  Plain(const Kind& kind, Home its_home, Object* parent);

  using Object::make_permanent;
  using Object::set_bytes;
  using Object::set_name;

  Home home;
  std::vector<core::Hold<Object>> holds_too;  // beyond its parent

 private:
  void on_death() override { holds_too.clear(); }
};

class Queue : public core::Queue {
 public:
  Queue(Home its_home, Object* parent, bool is_in_order);

  Home home;
};

Home home_of(const Object& object);

class Buffer : public Plain {
 public:
  struct Mapping {
    Ref<Object> entry;
    Place bytes;
    Ref<core::MappedRange> written;
  };

  Buffer(Home its_home, Object* parent) : Plain(buffer_type, its_home, parent) {}

  // Fails with out-of-bounds.
  Result<Place> place(std::size_t offset, const core::Shape& shape);

  Buffer* whole = this;  // which holds a sub-buffer's bytes
  std::size_t origin = 0;
  std::multimap<const void*, Mapping> mappings;
  core::Reservation reservation;

 private:
  void on_retire() override;

  core::TrackedBytes bytes_;
};

// The memory and the samplers that a kernel's arguments name. It does not keep them.
using Arguments = std::map<cl_uint, Ref<Object>>;

class Kernel : public Plain {
 public:
  Kernel(Home its_home, Object* parent) : Plain(kernel_type, its_home, parent) {}

  Arguments arguments;
  bool reaches_unnamed_memory = false;

 private:
  void on_death() override { arguments.clear(); }
};

class Event : public Plain {
 public:
  Event(Home its_home, Object* parent) : Plain(event_type, its_home, parent) {}

  Ref<Task> task;

 private:
  void on_death() override { task = nullptr; }
};

class CommandBuffer : public Plain {
 public:
  struct Use {
    Ref<Object> object;
    core::Name kernel;
    core::SiteId recorded;
  };

  CommandBuffer(Home its_home, Queue* its_queue)
      : Plain(command_buffer_type, its_home, its_queue), queue(its_queue) {}

  Queue* queue;
  std::vector<Use> uses;

 private:
  void on_death() override { uses.clear(); }
};

// Enters a new handle in the ledger. It may ask the driver about it, without the lock.
Object& adopt(const HandleType& type, void* handle, Home home, Object* parent);

// What tells the handle's driver from others; null if it is no live handle of any.
const void* driver_of(const void* handle);

// Releases the lock meanwhile. It is zero if the driver does not say.
template <typename T, typename Query, typename Handle>
T ask(Query query, Handle handle, cl_uint name) {
  T value{};
  if (query) core::without_lock([&] { return query(handle, name, sizeof(T), &value, nullptr); });
  return value;
}

}  // namespace gpumock::layer::opencl

TYPE_OF(cl_platform_id, opencl::platform_type);
TYPE_OF(cl_device_id, opencl::device_type);
TYPE_OF(cl_context, opencl::context_type);
TYPE_OF(cl_command_queue, opencl::queue_type);
TYPE_OF(cl_mem, opencl::buffer_type);
TYPE_OF(cl_sampler, opencl::sampler_type);
TYPE_OF(cl_program, opencl::program_type);
TYPE_OF(cl_kernel, opencl::kernel_type);
TYPE_OF(cl_event, opencl::event_type);
TYPE_OF(cl_command_buffer_khr, opencl::command_buffer_type);
