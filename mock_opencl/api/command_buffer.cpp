#include "mock_opencl/objects/command_buffer.hpp"

#include "core/streams/replay.hpp"
#include "mock_opencl/abi/entry_points.hpp"
#include "mock_opencl/api/recording.hpp"

namespace gpumock::opencl {
namespace {

cl_version revision_of(const Queue& queue) {
  return queue.device().platform().version_of(command_buffer_extension);
}

bool has_capability(const Queue& queue, cl_bitfield capability) {
  return has_any(
      queue.device().properties().get<cl_bitfield>(CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR),
      capability);
}

Result<> check_queue_properties(const Queue& queue) {
  const Properties& device = queue.device().properties();
  cl_bitfield supported = CL_QUEUE_PROFILING_ENABLE;
  if (revision_of(queue) >= revision::supported_queue_properties) {
    supported = device.get<cl_bitfield>(CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR);
  } else if (has_capability(queue, CL_COMMAND_BUFFER_CAPABILITY_OUT_OF_ORDER_KHR)) {
    supported |= CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
  }
  const auto required =
      device.get<cl_bitfield>(CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR);
  REQUIRE(has_only(queue.flags(), supported) && has_only(required, queue.flags()),
          CL_INCOMPATIBLE_COMMAND_QUEUE_KHR,
          "{} has the properties {:#x}, but command buffers need {:#x} and allow {:#x}",
          queue.describe(), queue.flags(), required, supported);
  return {};
}

Result<> check_execution_queue(const CommandBuffer& buffer, const Queue& queue) {
  const Queue& original = buffer.queue();
  const bool is_refactored = revision_of(original) >= revision::queues_checked_on_enqueue;
  if (&queue.device() != &original.device()) {
    return core::reject(
        Rule::wrong_context, is_refactored ? CL_INVALID_DEVICE : CL_INCOMPATIBLE_COMMAND_QUEUE_KHR,
        fmt::format("{} is on {}, but {} was recorded for {}", queue.describe(),
                    queue.device().describe(), buffer.describe(), original.device().describe()),
        {&queue, &buffer});
  }
  if (is_refactored) return check_queue_properties(queue);
  REQUIRE(queue.flags() == original.flags(), CL_INCOMPATIBLE_COMMAND_QUEUE_KHR,
          "{} has the properties {:#x}, but {} was recorded for {:#x}", queue.describe(),
          queue.flags(), buffer.describe(), original.flags());
  return {};
}

Result<> submit_run(CommandBuffer& buffer, Submission& submission) {
  const Ref<core::Task> start = submission.submit_start();
  submission.wait_instead_for(core::replay(buffer.plan(), submission.queue(), {start},
                                           buffer.describe(), {.inherits_failure = true}));
  TRY(submission.submit(CL_COMMAND_COMMAND_BUFFER_KHR, {}));
  if (revision_of(buffer.queue()) < revision::no_pending_state) buffer.add_run(submission.task());
  return {};
}

cl_uint state_of(CommandBuffer& buffer) {
  if (!buffer.is_finalized()) return CL_COMMAND_BUFFER_STATE_RECORDING_KHR;
  if (revision_of(buffer.queue()) >= revision::no_pending_state) {
    return CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR;
  }
  // A copy, since polling releases the lock.
  for (const Ref<core::Task>& run : Tasks(buffer.pending_runs())) core::executor().poll({&run, 1});
  return buffer.pending_runs().empty() ? CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR
                                       : CL_COMMAND_BUFFER_STATE_PENDING_KHR;
}

}  // namespace

Result<cl_command_buffer_khr> create_command_buffer(cl_uint count, const cl_command_queue* queues,
                                                    const cl_properties* given) {
  REQUIRE(count == 1, CL_INVALID_VALUE,
          "num_queues is {}, but must be 1 without cl_khr_command_buffer_multi_device", count);
  Queue& queue = TRY(lookup<Queue>(TRY(core::host_array(queues, 1, CL_INVALID_VALUE, "queues"))[0],
                                   {"queues", 0}));
  if (revision_of(queue) < revision::queues_checked_on_enqueue) TRY(check_queue_properties(queue));
  auto properties = TRY(PropertyList<cl_properties>::read(
      given, {CL_COMMAND_BUFFER_FLAGS_KHR, CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR},
      CL_INVALID_VALUE));
  const cl_bitfield flags = properties.value_or(CL_COMMAND_BUFFER_FLAGS_KHR, 0);
  REQUIRE(has_only(flags, CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR | CL_COMMAND_BUFFER_MUTABLE_KHR),
          CL_INVALID_VALUE, "CL_COMMAND_BUFFER_FLAGS_KHR is {:#x}", flags);
  const bool is_for_updates = has_any(flags, CL_COMMAND_BUFFER_MUTABLE_KHR) ||
                              properties.find(CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR);
  REQUIRE(!is_for_updates || updatable_fields(queue) != 0, CL_INVALID_PROPERTY,
          "the device lacks {}", mutable_dispatch_extension);
  REQUIRE(!has_any(flags, CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR) ||
              has_capability(queue, CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR),
          CL_INVALID_PROPERTY, "the device does not support simultaneous use");
  return handle_of(create<CommandBuffer>(queue, std::move(properties)));
}

Result<> retain_command_buffer(cl_command_buffer_khr handle) {
  return retain<CommandBuffer>(handle);
}

Result<> release_command_buffer(cl_command_buffer_khr handle) {
  return release<CommandBuffer>(handle);
}

Result<> finalize_command_buffer(CommandBuffer& buffer) {
  REQUIRE(!buffer.is_finalized() || revision_of(buffer.queue()) < revision::single_finalization,
          CL_INVALID_OPERATION, "{} has been finalized already", buffer.describe());
  if (!buffer.is_finalized()) buffer.finalize();
  return {};
}

Result<> enqueue_command_buffer(cl_uint count, cl_command_queue* queues,
                                cl_command_buffer_khr handle, cl_uint wait_count,
                                const cl_event* wait_list, cl_event* event) {
  CommandBuffer& buffer = TRY(lookup<CommandBuffer>(handle));
  REQUIRE(buffer.is_finalized(), CL_INVALID_OPERATION, "{} has not been finalized",
          buffer.describe());
  REQUIRE(count == (queues ? 1 : 0), CL_INVALID_VALUE,
          "num_queues is {} and queues is {}, but {} has one queue", count,
          queues ? "not null" : "null", buffer.describe());
  TRY(core::host_array(queues, count, CL_INVALID_VALUE, "queues"));
  const Queue& queue =
      queues ? TRY(lookup_beside<Queue>(buffer, queues[0], {"queues", 0})) : buffer.queue();
  TRY(check_execution_queue(buffer, queue));
  const bool is_pending = !buffer.pending_runs().empty();
  REQUIRE(!is_pending || buffer.has_flag(CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR),
          CL_INVALID_OPERATION,
          "{} may still be pending, and lacks CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR",
          buffer.describe());
  Submission submission;
  TRY(submission.prepare(handle_of(queue), wait_count, wait_list, event));
  return submit_run(buffer, submission);
}

Result<> get_command_buffer_info(CommandBuffer& buffer, const Query& query) {
  const Ref<CommandBuffer> keep = &buffer;
  switch (query.name) {
    case CL_COMMAND_BUFFER_NUM_QUEUES_KHR:
      return query.answer<cl_uint>(1);
    case CL_COMMAND_BUFFER_QUEUES_KHR:
      return query.answer<cl_command_queue>(handle_of(buffer.queue()));
    case CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR:
      return query.answer<cl_uint>(buffer.references());
    case CL_COMMAND_BUFFER_STATE_KHR:
      return query.answer<cl_uint>(state_of(buffer));
    case CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR:
      return query.answer_list(buffer.properties().words());
    case CL_COMMAND_BUFFER_CONTEXT_KHR:
      if (revision_of(buffer.queue()) < revision::context_query) return query.unknown();
      return query.answer<cl_context>(handle_of(buffer.context()));
    default:
      return query.unknown();
  }
}

}  // namespace gpumock::opencl
