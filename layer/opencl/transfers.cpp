// The commands on buffers and images, and those that only order others.
#include "core/order/host_buffers.hpp"
#include "core/order/recording.hpp"
#include "core/os/guarded_access.hpp"
#include "layer/host_sides.hpp"
#include "layer/opencl/pointers.hpp"

namespace gpumock::layer::opencl {
namespace {

using Side = std::optional<Place>;
using core::saturating_add;
using core::saturating_multiply;

struct Box {
  size_t offset = 0;
  core::Shape shape;
};

bool is_triple(const size_t* values) { return core::is_readable(values, 3 * sizeof *values); }

// Empty where the arguments are the driver's to refuse.
Box box_of(const size_t* origin, const size_t* region, size_t row, size_t slice,
           size_t element = 1) {
  if (!is_triple(origin) || !is_triple(region)) return {};
  const core::Extent extent{saturating_multiply(region[0], element), region[1], region[2]};
  if (row == 0) row = extent.width;
  if (slice == 0) slice = saturating_multiply(row, extent.height);
  const size_t rows =
      saturating_add(saturating_multiply(origin[2], slice), saturating_multiply(origin[1], row));
  return {saturating_add(rows, saturating_multiply(origin[0], element)), {extent, row, slice}};
}

Result<Side> in_buffer(cl_mem handle, const Box& box) {
  auto* buffer = find_live<Buffer>(handle, buffer_type);
  return buffer && !box.shape.extent.empty() ? Side(TRY(buffer->place(box.offset, box.shape)))
                                             : Side();
}

Result<Side> on_host(const void* pointer, const Box& box) {
  return place_at(pointer ? static_cast<const char*>(pointer) + box.offset : nullptr, box.shape,
                  "ptr");
}

// An image, as if its elements were packed.
class Image {
 public:
  explicit Image(cl_mem handle) : handle_(handle) {
    if (!find_live(handle, buffer_type)) return;
    const auto size = [&](cl_uint name) {
      return ask<size_t>(driver.clGetImageInfo, handle, name);
    };
    element_ = size(CL_IMAGE_ELEMENT_SIZE);
    const size_t height = size(CL_IMAGE_HEIGHT), layers = size(CL_IMAGE_ARRAY_SIZE);
    has_rows_for_layers_ = height == 0 && layers != 0;
    sizes_ = {size(CL_IMAGE_WIDTH), has_rows_for_layers_ ? layers : std::max<size_t>(height, 1),
              has_rows_for_layers_ ? 1 : std::max<size_t>({size(CL_IMAGE_DEPTH), layers, 1})};
    has_levels_ = ask<cl_uint>(driver.clGetImageInfo, handle, CL_IMAGE_NUM_MIP_LEVELS) > 1;
  }

  Result<Side> part(const size_t* origin, const size_t* region) const {
    const Object* image = find_live(handle_, buffer_type);
    if (!image || element_ == 0 || has_levels_ || !is_triple(origin) || !is_triple(region))
      return Side();
    for (size_t axis = 0; axis < sizes_.size(); ++axis) {
      if (core::fits_within(origin[axis], region[axis], sizes_[axis])) continue;
      return core::reject(
          Rule::out_of_bounds, CL_INVALID_VALUE,
          fmt::format("{} elements from {} on axis {} leave {}, which has {}", region[axis],
                      origin[axis], axis, image->describe(), sizes_[axis]),
          {image});
    }
    const size_t row = sizes_[0] * element_;
    return in_buffer(handle_, box_of(origin, region, row, row * sizes_[1], element_));
  }

  // The same elements in a buffer or on the host.
  Box laid_out(const size_t* region, size_t row = 0, size_t slice = 0) const {
    constexpr size_t corner[3] = {};
    if (has_rows_for_layers_ && slice != 0) row = slice;
    return box_of(corner, region, row, slice, element_);
  }

 private:
  cl_mem handle_;
  size_t element_ = 0;
  std::array<size_t, 3> sizes_{};
  bool has_rows_for_layers_ = false;
  bool has_levels_ = false;
};

Result<> copy(Call& call, Side destination, Side source) {
  Command& command = call.command();
  command.action = "copy";
  command.destination = std::move(destination);
  command.source = std::move(source);
  return call.forward();
}

// A pointer to constant memory makes it a write.
template <typename Pointer>
Result<> transfer(Call& call, cl_bool& blocking, Side device, Pointer pointer, const Box& box) {
  Side host = TRY(on_host(pointer, box));
  call.blocking = &blocking;
  call.is_fetch = std::is_same_v<Pointer, void*> && host && host->host;
  return std::is_same_v<Pointer, void*> ? copy(call, std::move(host), std::move(device))
                                        : copy(call, std::move(device), std::move(host));
}

template <typename Pointer>
Result<> transfer_range(Call& call, cl_command_queue /*queue*/, cl_mem buffer, cl_bool& blocking,
                        size_t offset, size_t size, Pointer pointer) {
  return transfer(call, blocking, TRY(in_buffer(buffer, {offset, {{size}}})), pointer,
                  {0, {{size}}});
}

template <typename Pointer>
Result<> transfer_box(Call& call, cl_command_queue /*queue*/, cl_mem buffer, cl_bool& blocking,
                      const size_t* origin, const size_t* host_origin, const size_t* region,
                      size_t row, size_t slice, size_t host_row, size_t host_slice,
                      Pointer pointer) {
  return transfer(call, blocking, TRY(in_buffer(buffer, box_of(origin, region, row, slice))),
                  pointer, box_of(host_origin, region, host_row, host_slice));
}

template <typename Pointer>
Result<> transfer_image(Call& call, cl_command_queue /*queue*/, cl_mem handle, cl_bool& blocking,
                        const size_t* origin, const size_t* region, size_t row, size_t slice,
                        Pointer pointer) {
  const Image image(handle);
  return transfer(call, blocking, TRY(image.part(origin, region)), pointer,
                  image.laid_out(region, row, slice));
}

template <typename Pointer>
Result<> transfer_variable(Call& call, cl_command_queue /*queue*/, cl_program /*program*/,
                           const char* /*name*/, cl_bool& blocking, size_t size, size_t /*offset*/,
                           Pointer pointer) {
  return transfer(call, blocking, {}, pointer, {0, {{size}}});
}

Result<> copy_range(Call& call, cl_command_queue /*queue*/, cl_mem from, cl_mem to,
                    size_t from_offset, size_t to_offset, size_t size) {
  const Side source = TRY(in_buffer(from, {from_offset, {{size}}}));
  return copy(call, TRY(in_buffer(to, {to_offset, {{size}}})), source);
}

Result<> copy_box(Call& call, cl_command_queue /*queue*/, cl_mem from, cl_mem to,
                  const size_t* from_origin, const size_t* to_origin, const size_t* region,
                  size_t from_row, size_t from_slice, size_t to_row, size_t to_slice) {
  const Side source = TRY(in_buffer(from, box_of(from_origin, region, from_row, from_slice)));
  return copy(call, TRY(in_buffer(to, box_of(to_origin, region, to_row, to_slice))), source);
}

Result<> copy_image(Call& call, cl_command_queue /*queue*/, cl_mem from, cl_mem to,
                    const size_t* from_origin, const size_t* to_origin, const size_t* region) {
  const Side source = TRY(Image(from).part(from_origin, region));
  return copy(call, TRY(Image(to).part(to_origin, region)), source);
}

Result<> copy_image_to_buffer(Call& call, cl_command_queue /*queue*/, cl_mem from, cl_mem to,
                              const size_t* origin, const size_t* region, size_t offset) {
  const Image image(from);
  const Side source = TRY(image.part(origin, region));
  return copy(call, TRY(in_buffer(to, {offset, image.laid_out(region).shape})), source);
}

Result<> copy_buffer_to_image(Call& call, cl_command_queue /*queue*/, cl_mem from, cl_mem to,
                              size_t offset, const size_t* origin, const size_t* region) {
  const Image image(to);
  const Side destination = TRY(image.part(origin, region));
  return copy(call, destination, TRY(in_buffer(from, {offset, image.laid_out(region).shape})));
}

Result<> fill(Call& call, Side destination) {
  call.command().action = "fill";
  call.command().destination = std::move(destination);
  return call.forward();
}

Result<> fill_range(Call& call, cl_command_queue /*queue*/, cl_mem buffer, const void* /*pattern*/,
                    size_t /*pattern_size*/, size_t offset, size_t size) {
  return fill(call, TRY(in_buffer(buffer, {offset, {{size}}})));
}

Result<> fill_image(Call& call, cl_command_queue /*queue*/, cl_mem image, const void* /*color*/,
                    const size_t* origin, const size_t* region) {
  return fill(call, TRY(Image(image).part(origin, region)));
}

Result<> map(Call& call, const Side& bytes, cl_bool& blocking, cl_map_flags flags) {
  Command& command = call.command();
  command.action = "map";
  command.is_mapping = true;
  call.blocking = &blocking;
  if (!bytes) return call.forward();
  if ((flags & CL_MAP_WRITE_INVALIDATE_REGION) == 0) command.source = bytes;
  if (flags != CL_MAP_READ)
    command.maps = new core::MappedRange(bytes->owner, bytes->access(core::AccessKind::write));
  command.also_uses = {bytes->owner};
  Buffer::Mapping mapping{new Plain(mapping_kind, {}, nullptr), *bytes, command.maps};
  TRY(call.forward());
  // The driver fills it some time before the host knows.
  if (call.task && !call.task->is_known()) distrust(call.result, bytes->shape.span());
  static_cast<Plain&>(*mapping.entry).set_bytes(bytes->shape.extent.bytes());
  core::enter_ledger(*mapping.entry, call.result);
  mapping.bytes.owner = nullptr;
  static_cast<Buffer&>(*bytes->owner).mappings.emplace(call.result, std::move(mapping));
  return {};
}

Result<> map_range(Call& call, cl_command_queue /*queue*/, cl_mem buffer, cl_bool& blocking,
                   cl_map_flags flags, size_t offset, size_t size) {
  const Side bytes = TRY(in_buffer(buffer, {offset, {{size}}}));
  call.is_fetch = bytes && (flags & CL_MAP_READ) != 0;
  return map(call, bytes, blocking, flags);
}

Result<> map_image(Call& call, cl_command_queue /*queue*/, cl_mem image, cl_bool& blocking,
                   cl_map_flags flags, const size_t* origin, const size_t* region,
                   size_t* row_pitch, size_t* slice_pitch) {
  const Image layout(image);
  const Side bytes = TRY(layout.part(origin, region));
  TRY(map(call, bytes, blocking, flags));
  if (!core::is_recording || !call.task || !bytes || (flags & CL_MAP_READ) == 0) return {};
  const Box mapped = layout.laid_out(region, *row_pitch, slice_pitch ? *slice_pitch : 0);
  core::record_fetch(*call.task->activity(),
                     call.task->is_known() ? static_cast<const std::byte*>(call.result) : nullptr,
                     mapped.shape);
  return {};
}

Result<> unmap(Call& call, cl_command_queue /*queue*/, cl_mem handle, void* pointer) {
  Command& command = call.command();
  command.action = "unmap";
  command.is_mapping = true;
  auto* buffer = find_live<Buffer>(handle, buffer_type);
  if (!buffer || !buffer->mappings.contains(pointer)) return call.forward();
  const Ref<Buffer> keep = buffer;
  // The newest, if there are several.
  auto node = buffer->mappings.extract(std::prev(buffer->mappings.upper_bound(pointer)));
  const Buffer::Mapping& mapping = node.mapped();
  command.also_uses = {buffer};
  command.unmaps = mapping.written;
  if (mapping.written) {
    command.destination = mapping.bytes;
    command.destination->owner = buffer;
  }
  core::host_buffers().forget(pointer, mapping.bytes.shape.span());
  const Result<> unmapped = call.forward();
  if (unmapped.ok()) {
    mapping.entry->release();
  } else {
    buffer->mappings.insert(std::move(node));
  }
  return unmapped;
}

template <bool is_barrier>
Result<> mark(Call& call) {
  const bool has_list = !call.waits_for().empty() || call.waits_for_unknown();
  call.command().ordering = {.after_earlier = !has_list, .before_later = is_barrier};
  if (is_barrier) call.command().action = "barrier";
  return call.forward();
}

[[gnu::constructor]] void observe_transfers() {
  OBSERVE(clEnqueueReadBuffer, transfer_range<void*>);
  OBSERVE(clEnqueueWriteBuffer, transfer_range<const void*>);
  OBSERVE(clEnqueueReadBufferRect, transfer_box<void*>);
  OBSERVE(clEnqueueWriteBufferRect, transfer_box<const void*>);
  OBSERVE(clEnqueueReadImage, transfer_image<void*>);
  OBSERVE(clEnqueueWriteImage, transfer_image<const void*>);
  OBSERVE(clEnqueueReadGlobalVariableINTEL, transfer_variable<void*>);
  OBSERVE(clEnqueueWriteGlobalVariableINTEL, transfer_variable<const void*>);
  OBSERVE(clEnqueueCopyBuffer, copy_range);
  OBSERVE(clEnqueueCopyBufferRect, copy_box);
  OBSERVE(clEnqueueCopyImage, copy_image);
  OBSERVE(clEnqueueCopyImageToBuffer, copy_image_to_buffer);
  OBSERVE(clEnqueueCopyBufferToImage, copy_buffer_to_image);
  OBSERVE(clEnqueueFillBuffer, fill_range);
  OBSERVE(clEnqueueFillImage, fill_image);
  OBSERVE(clEnqueueMapBuffer, map_range);
  OBSERVE(clEnqueueMapImage, map_image);
  OBSERVE(clEnqueueUnmapMemObject, unmap);
  OBSERVE(clEnqueueMarker, mark<false>);
  OBSERVE(clEnqueueMarkerWithWaitList, mark<false>);
  OBSERVE(clEnqueueBarrier, mark<true>);
  OBSERVE(clEnqueueBarrierWithWaitList, mark<true>);
  OBSERVE(clEnqueueWaitForEvents, mark<true>);
}

}  // namespace
}  // namespace gpumock::layer::opencl
