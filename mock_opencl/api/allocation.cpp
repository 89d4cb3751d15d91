#include "mock_opencl/api/allocation.hpp"

#include "mock_opencl/api/buffer.hpp"

namespace gpumock::opencl {
namespace {

const Device& root_of(const Device& device) {
  return device.parent() ? root_of(*device.parent()) : device;
}

Result<core::Place> resolve_in_context(const Context& context, const void* pointer, size_t size,
                                       const Role& role) {
  core::Place place = TRY(resolve_reachable(pointer, size, CL_INVALID_VALUE, role));
  const Allocation* allocation = as_allocation(place.owner.get());
  // To another context, host USM is ordinary host memory.
  if (allocation && !allocation->is(host_usm_kind)) {
    TRY(require_context(*allocation, context, role));
  }
  return place;
}

}  // namespace

Result<core::Place> resolve_reachable(const void* pointer, size_t size, cl_int code,
                                      const Role& role) {
  core::Place place = TRY(core::resolve_pointer(pointer, size, code, role));
  if (!place.owner || as_allocation(place.owner.get()) || place.storage->is_host_visible()) {
    return place;
  }
  return core::reject(Rule::device_pointer_on_host, code,
                      fmt::format("{} is in {}, which is another API's and so must be host memory, "
                                  "but is the device's",
                                  role.text(), place.owner->describe()),
                      {place.owner.get()});
}

Result<Allocation&> lookup_allocation(const Context& context, const void* pointer, size_t size,
                                      cl_int code, const Role& role) {
  REQUIRE(pointer, code, "{} is null", role.text());
  Allocation* allocation = find_own_allocation(pointer);
  REQUIRE(allocation, code, "{} is {}, which is in no SVM or USM allocation", role.text(), pointer);
  TRY(core::resolve_pointer(pointer, size, code, role));
  TRY(require_context(*allocation, context, role));
  return *allocation;
}

Result<Allocation&> lookup_allocation_for_free(const Context& context, const void* pointer,
                                               std::initializer_list<const core::Kind*> kinds,
                                               const Role& role) {
  auto& allocation =
      static_cast<Allocation&>(TRY(core::lookup_for_free(pointer, kinds, CL_INVALID_VALUE, role)));
  TRY(require_context(allocation, context, role));
  return allocation;
}

Result<> require_context(const Allocation& allocation, const Context& context, const Role& role) {
  if (allocation.belongs_to(context)) return {};
  return core::reject(Rule::wrong_context, CL_INVALID_VALUE,
                      fmt::format("{} is in {}, which is not of {}", role.text(),
                                  allocation.describe(), context.describe()),
                      {&allocation, &context});
}

Result<> require_access(const Allocation& allocation, const Device& device, cl_int code,
                        const Role& role) {
  if (!allocation.is(device_usm_kind) || &root_of(*allocation.device()) == &root_of(device)) {
    return {};
  }
  return core::reject(
      Rule::wrong_context, code,
      fmt::format("{} is in {} of {}, but the queue is on {}", role.text(), allocation.describe(),
                  allocation.device()->describe(), device.describe()),
      {&allocation});
}

Result<core::Command> copy_pointer_command(const Queue& queue, void* destination,
                                           const void* source, size_t size) {
  core::Copy copy{.extent = {size}};
  copy.destination = TRY(resolve_in_context(queue.context(), destination, size, "dst_ptr"));
  copy.source = TRY(resolve_in_context(queue.context(), source, size, "src_ptr"));
  TRY(require_disjoint(copy));
  return core::Command{std::move(copy)};
}

Result<core::Command> fill_pointer_command(const Queue& queue, void* pointer, const Role& role,
                                           const void* pattern, size_t pattern_size, size_t size) {
  core::Fill fill{.extent = {size}};
  fill.destination = TRY(resolve_in_context(queue.context(), pointer, size, role));
  if (const Allocation* allocation = as_allocation(fill.destination.owner.get())) {
    TRY(require_access(*allocation, queue.device(), CL_INVALID_VALUE, role));
  }
  fill.pattern = TRY(
      read_fill_pattern(pattern, pattern_size, reinterpret_cast<std::uintptr_t>(pointer), size));
  return core::Command{std::move(fill)};
}

}  // namespace gpumock::opencl
