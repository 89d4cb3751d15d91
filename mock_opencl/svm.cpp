#include "mock_opencl/svm.hpp"

#include <bit>

#include "mock_opencl/buffer.hpp"
#include "mock_opencl/entry_points.hpp"
#include "mock_opencl/submission.hpp"

namespace gpumock::opencl {
namespace {

using core::Allocation;
using FreeCallback = void (*)(cl_command_queue, cl_uint, void**, void*);

Result<> require_context(const Allocation& allocation, const Context& context, const Role& role) {
  if (allocation.belongs_to(context)) return {};
  return core::reject(Rule::wrong_context, CL_INVALID_VALUE,
                      fmt::format("{} is in {}, which is not of {}", role.text(),
                                  allocation.describe(), context.describe()),
                      {&allocation, &context});
}

Result<Allocation&> lookup_svm_for_free(const Context& context, const void* pointer,
                                        const Role& role) {
  Allocation& allocation = TRY(core::lookup_for_free(pointer, {&svm_kind}, CL_INVALID_VALUE, role));
  TRY(require_context(allocation, context, role));
  return allocation;
}

// Either side of a copy may also be the application's own memory.
Result<core::Place> resolve_svm_or_host(const Context& context, const void* pointer, size_t size,
                                        const Role& role) {
  core::Place place = TRY(core::resolve_pointer(pointer, size, CL_INVALID_VALUE, role));
  if (place.owner) TRY(require_context(static_cast<Allocation&>(*place.owner), context, role));
  return place;
}

Result<Submission> prepare_svm_command(cl_command_queue queue, cl_uint wait_count,
                                       const cl_event* wait_list, cl_event* event) {
  auto submission = TRY(Submission::prepare(queue, wait_count, wait_list, event));
  TRY(require_svm_support(submission.queue().context()));
  return submission;
}

Result<> submit_free_by_callback(Submission& submission, std::span<void*> pointers,
                                 FreeCallback callback, void* user_data) {
  Queue* queue = &submission.queue();
  core::HostCall call{[=, handle = handle_of(*queue),
                       copy = std::vector(pointers.begin(), pointers.end())]() mutable {
    callback(handle, static_cast<cl_uint>(copy.size()), copy.data(), user_data);
  }};
  TRY(submission.submit(CL_COMMAND_SVM_FREE, {std::move(call)}));
  // The callback is given the queue, and may use it after the application has released it.
  queue->add_hold();
  core::scheduler().watch(submission.task(), core::Progress::finished,
                          [=] { queue->remove_hold(); });
  return {};
}

Result<> submit_free(Submission& submission, std::span<void*> pointers) {
  std::vector<Allocation*> allocations;
  for (size_t i = 0; i < pointers.size(); ++i) {
    if (!pointers[i]) continue;
    Allocation& allocation =
        TRY(lookup_svm_for_free(submission.queue().context(), pointers[i], {"svm_pointers", i}));
    if (std::ranges::find(allocations, &allocation) != allocations.end()) {
      return core::reject(Rule::double_release, CL_INVALID_VALUE,
                          fmt::format("svm_pointers has {} twice", allocation.describe()),
                          {&allocation});
    }
    allocations.push_back(&allocation);
  }
  // The application gives them up now, but they may be used until the command runs.
  for (Allocation* allocation : allocations) {
    allocation->add_hold();
    allocation->release();
  }
  TRY(submission.submit(CL_COMMAND_SVM_FREE, {}));
  core::scheduler().watch(submission.task(), core::Progress::finished, [allocations] {
    for (Allocation* allocation : allocations) allocation->remove_hold();
  });
  return {};
}

}  // namespace

Result<> require_svm_support(const Context& context) {
  REQUIRE(context.limits().get<cl_bitfield>(CL_DEVICE_SVM_CAPABILITIES) != 0, CL_INVALID_OPERATION,
          "no device of {} supports SVM", context.describe());
  return {};
}

Result<Allocation&> lookup_svm(const Context& context, const void* pointer, size_t size,
                               cl_int code, const Role& role) {
  REQUIRE(pointer, code, "{} is null", role.text());
  Allocation* allocation = core::find_allocation(pointer);
  REQUIRE(allocation, code, "{} is {}, which is in no SVM allocation", role.text(), pointer);
  TRY(core::resolve_pointer(pointer, size, code, role));
  TRY(require_context(*allocation, context, role));
  return *allocation;
}

Result<void*> svm_alloc(cl_context handle, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  Context& context = TRY(lookup<Context>(handle));
  TRY(require_svm_support(context));
  constexpr cl_bitfield fine_grain_flags = CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS;
  REQUIRE(has_only(flags, kernel_access_flags | fine_grain_flags) &&
              has_at_most_one(flags, kernel_access_flags),
          CL_INVALID_VALUE, "flags is {:#x}", flags);
  REQUIRE((flags & fine_grain_flags) != CL_MEM_SVM_ATOMICS, CL_INVALID_VALUE,
          "CL_MEM_SVM_ATOMICS is given without CL_MEM_SVM_FINE_GRAIN_BUFFER");
  if (has_any(flags, fine_grain_flags))
    return core::unsupported(CL_INVALID_VALUE, "fine-grained SVM");
  REQUIRE(size > 0 && size <= context.max_allocation(), CL_INVALID_BUFFER_SIZE,
          "size is {}, but must be from 1 to {}", size, context.max_allocation());
  REQUIRE(alignment == 0 || std::has_single_bit(alignment), CL_INVALID_VALUE,
          "alignment is {}, which is no power of two", alignment);
  const Ref<Allocation> allocation = new Allocation(svm_kind, size, context);
  allocation->allocate(core::Visibility::host, std::max<size_t>(alignment, sizeof(cl_long16)));
  return reinterpret_cast<void*>(allocation->start());
}

Result<> svm_free(cl_context handle, void* pointer) {
  const Context& context = TRY(lookup<Context>(handle));
  if (pointer) TRY(lookup_svm_for_free(context, pointer, "svm_pointer")).release();
  return {};
}

Result<> enqueue_svm_free(cl_command_queue queue, cl_uint count, void** list, FreeCallback callback,
                          void* user_data, cl_uint wait_count, const cl_event* wait_list,
                          cl_event* event) {
  auto submission = TRY(prepare_svm_command(queue, wait_count, wait_list, event));
  REQUIRE(count > 0 || !list, CL_INVALID_VALUE, "num_svm_pointers is 0, but svm_pointers is given");
  const auto pointers = TRY(core::host_array(list, count, CL_INVALID_VALUE, "svm_pointers"));
  return callback ? submit_free_by_callback(submission, pointers, callback, user_data)
                  : submit_free(submission, pointers);
}

Result<> enqueue_svm_memcpy(cl_command_queue queue, cl_bool blocking, void* destination,
                            const void* source, size_t size, cl_uint wait_count,
                            const cl_event* wait_list, cl_event* event) {
  auto submission = TRY(prepare_svm_command(queue, wait_count, wait_list, event));
  const Context& context = submission.queue().context();
  core::Copy copy{.extent = {size}};
  copy.destination = TRY(resolve_svm_or_host(context, destination, size, "dst_ptr"));
  copy.source = TRY(resolve_svm_or_host(context, source, size, "src_ptr"));
  TRY(require_disjoint(copy));
  return submission.submit(CL_COMMAND_SVM_MEMCPY, {std::move(copy)}, blocking);
}

Result<> enqueue_svm_mem_fill(cl_command_queue queue, void* pointer, const void* pattern,
                              size_t pattern_size, size_t size, cl_uint wait_count,
                              const cl_event* wait_list, cl_event* event) {
  auto submission = TRY(prepare_svm_command(queue, wait_count, wait_list, event));
  core::Fill fill{.extent = {size}};
  fill.destination =
      TRY(resolve_svm_or_host(submission.queue().context(), pointer, size, "svm_ptr"));
  fill.pattern = TRY(
      read_fill_pattern(pattern, pattern_size, reinterpret_cast<std::uintptr_t>(pointer), size));
  return submission.submit(CL_COMMAND_SVM_MEMFILL, {std::move(fill)});
}

// Host and device share the bytes, so mapping, unmapping and migrating only order commands.

Result<> enqueue_svm_map(cl_command_queue queue, cl_bool blocking, cl_map_flags flags,
                         void* pointer, size_t size, cl_uint wait_count, const cl_event* wait_list,
                         cl_event* event) {
  auto submission = TRY(prepare_svm_command(queue, wait_count, wait_list, event));
  TRY(check_map_flags(flags));
  REQUIRE(size > 0, CL_INVALID_VALUE, "size is 0");
  Allocation& allocation =
      TRY(lookup_svm(submission.queue().context(), pointer, size, CL_INVALID_VALUE, "svm_ptr"));
  return submission.submit(CL_COMMAND_SVM_MAP, {.also_uses = {&allocation}}, blocking);
}

Result<> enqueue_svm_unmap(cl_command_queue queue, void* pointer, cl_uint wait_count,
                           const cl_event* wait_list, cl_event* event) {
  auto submission = TRY(prepare_svm_command(queue, wait_count, wait_list, event));
  Allocation& allocation =
      TRY(lookup_svm(submission.queue().context(), pointer, 1, CL_INVALID_VALUE, "svm_ptr"));
  return submission.submit(CL_COMMAND_SVM_UNMAP, {.also_uses = {&allocation}});
}

Result<> enqueue_svm_migrate_mem(cl_command_queue queue, cl_uint count, const void** pointers,
                                 const size_t* sizes, cl_mem_migration_flags flags,
                                 cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  auto submission = TRY(prepare_svm_command(queue, wait_count, wait_list, event));
  REQUIRE(count > 0, CL_INVALID_VALUE, "num_svm_pointers is 0");
  TRY(check_migration_flags(flags));
  TRY(core::host_array(pointers, count, CL_INVALID_VALUE, "svm_pointers"));
  if (sizes) TRY(core::host_array(sizes, count, CL_INVALID_VALUE, "sizes"));
  core::Command command;
  for (cl_uint i = 0; i < count; ++i) {
    command.also_uses.emplace_back(
        &TRY(lookup_svm(submission.queue().context(), pointers[i], sizes ? sizes[i] : 0,
                        CL_INVALID_VALUE, {"svm_pointers", i})));
  }
  return submission.submit(CL_COMMAND_SVM_MIGRATE_MEM, std::move(command));
}

}  // namespace gpumock::opencl
