// The clCommand* functions, which record into a command buffer what clEnqueue* would enqueue.

#include "core/ledger/handles.hpp"
#include "mock_opencl/abi/entry_points.hpp"
#include "mock_opencl/api/allocation.hpp"
#include "mock_opencl/api/commands.hpp"
#include "mock_opencl/objects/command_buffer.hpp"
#include "mock_opencl/objects/kernel.hpp"
#include "mock_opencl/objects/memory.hpp"

namespace gpumock::opencl {
namespace {

using Point = cl_sync_point_khr;

Result<> check_command_properties(const cl_properties* properties) {
  REQUIRE(!core::find_handle(properties), CL_INVALID_VALUE,
          "properties is a handle: the caller uses a signature of {} from before revision 0.9.5, "
          "but the device reports a later one (see the profile opencl-command-buffer-0.9.0)",
          command_buffer_extension);
  TRY(PropertyList<cl_properties>::read(properties, {}, CL_INVALID_VALUE));
  return {};
}

// The counterpart of a Submission.
class Recording {
 public:
  static Result<Recording> prepare(cl_command_buffer_khr handle, cl_command_queue queue,
                                   const cl_properties* properties, cl_uint count,
                                   const Point* waits, Point* point, cl_mutable_command_khr* edit) {
    Recording recording;
    CommandBuffer& buffer = TRY(lookup<CommandBuffer>(handle));
    REQUIRE(!queue, CL_INVALID_COMMAND_QUEUE,
            "command_queue must be null without cl_khr_command_buffer_multi_device");
    REQUIRE(!buffer.is_finalized(), CL_INVALID_OPERATION, "{} has been finalized",
            buffer.describe());
    TRY(check_command_properties(properties));
    REQUIRE(!edit, CL_INVALID_VALUE, "mutable_handle must be null");
    constexpr cl_int bad_list = CL_INVALID_SYNC_POINT_WAIT_LIST_KHR;
    REQUIRE((count == 0) == (waits == nullptr), bad_list,
            "num_sync_points_in_wait_list is {}, but sync_point_wait_list is {}", count,
            waits ? "not null" : "null");
    for (const Point wait : TRY(core::host_array(waits, count, bad_list, "sync_point_wait_list"))) {
      core::Node* node = buffer.find(wait);
      REQUIRE(node, bad_list, "sync_point_wait_list has {}, which is no sync point of {}", wait,
              buffer.describe());
      recording.needs_.push_back({node});
    }
    if (point) TRY(core::host_array(point, 1, CL_INVALID_VALUE, "sync_point"));
    recording.buffer_ = &buffer;
    recording.point_ = point;
    return recording;
  }

  CommandBuffer& buffer() const { return *buffer_; }
  const Queue& queue() const { return buffer_->queue(); }

  Result<> add(core::Command command, core::Ordering ordering = {}) {
    // The specification has a command buffer retain its commands' memory objects, but neither a
    // kernel's arguments nor what is known by address.
    if (!std::holds_alternative<core::Launch>(command.action)) {
      command.for_each_object([this](core::Object& object) {
        if (object.identity().kind == &Memory::kind) buffer_->hold(object);
      });
    }
    const Point point = buffer_->record(std::move(command), std::move(needs_), ordering);
    if (point_) *point_ = point;
    return {};
  }

 private:
  CommandBuffer* buffer_ = nullptr;
  CommandBuffer::Nodes needs_;
  Point* point_ = nullptr;
};

}  // namespace

// These are the same in every function, and no function looks into them.
#define TARGET cl_command_buffer_khr handle, cl_command_queue queue, const cl_properties *properties
#define LINKS cl_uint count, const Point *waits, Point *point, cl_mutable_command_khr *edit
#define RECORDING() TRY(Recording::prepare(handle, queue, properties, count, waits, point, edit))

Result<> record_barrier(TARGET, LINKS) {
  return RECORDING().add({}, {.after_earlier = count == 0, .before_later = true});
}

Result<> record_copy_buffer(TARGET, cl_mem source, cl_mem destination, size_t source_offset,
                            size_t destination_offset, size_t size, LINKS) {
  Recording recording = RECORDING();
  return recording.add(TRY(copy_buffer_command(recording.queue(), source, destination,
                                               source_offset, destination_offset, size)));
}

Result<> record_copy_buffer_rect(TARGET, cl_mem source, cl_mem destination,
                                 const size_t* source_origin, const size_t* destination_origin,
                                 const size_t* region, size_t source_row_pitch,
                                 size_t source_slice_pitch, size_t destination_row_pitch,
                                 size_t destination_slice_pitch, LINKS) {
  Recording recording = RECORDING();
  return recording.add(TRY(copy_rectangle_command(
      recording.queue(), source, destination, {source_origin, source_row_pitch, source_slice_pitch},
      {destination_origin, destination_row_pitch, destination_slice_pitch}, region)));
}

Result<> record_copy_buffer_to_image(TARGET, cl_mem buffer, cl_mem image, size_t offset,
                                     const size_t* origin, const size_t* region, LINKS) {
  Recording recording = RECORDING();
  return recording.add(
      TRY(buffer_to_image_command(recording.queue(), buffer, image, offset, origin, region)));
}

Result<> record_copy_image(TARGET, cl_mem source, cl_mem destination, const size_t* source_origin,
                           const size_t* destination_origin, const size_t* region, LINKS) {
  Recording recording = RECORDING();
  return recording.add(TRY(copy_image_command(recording.queue(), source, destination, source_origin,
                                              destination_origin, region)));
}

Result<> record_copy_image_to_buffer(TARGET, cl_mem image, cl_mem buffer, const size_t* origin,
                                     const size_t* region, size_t offset, LINKS) {
  Recording recording = RECORDING();
  return recording.add(
      TRY(image_to_buffer_command(recording.queue(), image, buffer, origin, region, offset)));
}

Result<> record_fill_buffer(TARGET, cl_mem buffer, const void* pattern, size_t pattern_size,
                            size_t offset, size_t size, LINKS) {
  Recording recording = RECORDING();
  return recording.add(
      TRY(fill_buffer_command(recording.queue(), buffer, pattern, pattern_size, offset, size)));
}

Result<> record_fill_image(TARGET, cl_mem image, const void* color, const size_t* origin,
                           const size_t* region, LINKS) {
  Recording recording = RECORDING();
  return recording.add(TRY(fill_image_command(recording.queue(), image, color, origin, region)));
}

Result<> record_nd_range_kernel(TARGET, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                                const size_t* global, const size_t* local, LINKS) {
  Recording recording = RECORDING();
  core::Command launch =
      TRY(launch_command(recording.queue(), kernel, dimensions, offset, global, local));
  recording.buffer().hold(TRY(lookup<Kernel>(kernel)));
  return recording.add(std::move(launch));
}

Result<> record_svm_memcpy(TARGET, void* destination, const void* source, size_t size, LINKS) {
  Recording recording = RECORDING();
  TRY(require_svm_support(recording.queue().context()));
  return recording.add(TRY(copy_pointer_command(recording.queue(), destination, source, size)));
}

Result<> record_svm_mem_fill(TARGET, void* pointer, const void* pattern, size_t pattern_size,
                             size_t size, LINKS) {
  Recording recording = RECORDING();
  TRY(require_svm_support(recording.queue().context()));
  return recording.add(TRY(
      fill_pointer_command(recording.queue(), pointer, "svm_ptr", pattern, pattern_size, size)));
}

#undef TARGET
#undef LINKS
#undef RECORDING

}  // namespace gpumock::opencl
