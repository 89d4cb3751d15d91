#include <bit>

#include "core/sim/host_pages.hpp"
#include "mock_opencl/abi/entry_points.hpp"
#include "mock_opencl/api/allocation.hpp"
#include "mock_opencl/api/memory.hpp"
#include "mock_opencl/api/submission.hpp"

namespace gpumock::opencl {
namespace {

using FreeCallback = void (*)(cl_command_queue, cl_uint, void**, void*);

Result<Allocation&> lookup_svm_for_free(const Context& context, const void* pointer,
                                        const Role& role) {
  return lookup_allocation_for_free(context, pointer, {&svm_kind}, role);
}

Result<Allocation&> lookup_svm(const Context& context, const void* pointer, size_t size,
                               const Role& role) {
  Allocation& allocation = TRY(lookup_allocation(context, pointer, size, CL_INVALID_VALUE, role));
  REQUIRE(!allocation.is(device_usm_kind), CL_INVALID_VALUE,
          "{} is in {}, which the host cannot share", role.text(), allocation.describe());
  return allocation;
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
  core::executor().watch(submission.task(), core::Progress::finished,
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
  core::Command command;
  command.also_uses.assign(allocations.begin(), allocations.end());
  command.frees = command.also_uses;
  TRY(submission.submit(CL_COMMAND_SVM_FREE, std::move(command)));
  for (Allocation* allocation : allocations) {
    // While a user event may hold the free back, a later command can still come before it.
    if (submission.queue().context().unset_user_events > 0) {
      allocation->add_hold();
      core::executor().watch(submission.task(), core::Progress::finished,
                             [allocation] { allocation->remove_hold(); });
    }
    allocation->release();
  }
  return {};
}

}  // namespace

Result<> require_svm_support(const Context& context) {
  REQUIRE(context.limits().get<cl_bitfield>(CL_DEVICE_SVM_CAPABILITIES) != 0, CL_INVALID_OPERATION,
          "no device of {} supports SVM", context.describe());
  return {};
}

Result<void*> svm_alloc(Context& context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  TRY(require_svm_support(context));
  constexpr cl_bitfield fine_grain_flags = CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS;
  REQUIRE(has_only(flags, kernel_access_flags | fine_grain_flags) &&
              has_at_most_one(flags, kernel_access_flags),
          CL_INVALID_VALUE, "flags is {:#x}", flags);
  REQUIRE((flags & fine_grain_flags) != CL_MEM_SVM_ATOMICS, CL_INVALID_VALUE,
          "CL_MEM_SVM_ATOMICS is given without CL_MEM_SVM_FINE_GRAIN_BUFFER");
  const auto offered = context.limits().get<cl_bitfield>(CL_DEVICE_SVM_CAPABILITIES);
  REQUIRE((!has_any(flags, CL_MEM_SVM_FINE_GRAIN_BUFFER) ||
           has_any(offered, CL_DEVICE_SVM_FINE_GRAIN_BUFFER)) &&
              (!has_any(flags, CL_MEM_SVM_ATOMICS) || has_any(offered, CL_DEVICE_SVM_ATOMICS)),
          CL_INVALID_VALUE, "flags is {:#x}, but the SVM capabilities of {} are {:#x}", flags,
          context.describe(), offered);
  TRY(check_allocation_size(context, size));
  REQUIRE(alignment == 0 || std::has_single_bit(alignment), CL_INVALID_VALUE,
          "alignment is {}, which is no power of two", alignment);
  return Ref<Allocation>(new Allocation(svm_kind, size, context, nullptr, flags))->enter(alignment);
}

Result<> svm_free(Context& context, void* pointer) {
  if (pointer) TRY(lookup_svm_for_free(context, pointer, "svm_pointer")).free_now();
  return {};
}

Result<> enqueue_svm_free(Submission& submission, cl_uint count, void** list, FreeCallback callback,
                          void* user_data) {
  TRY(require_svm_support(submission.queue().context()));
  REQUIRE(count > 0 || !list, CL_INVALID_VALUE, "num_svm_pointers is 0, but svm_pointers is given");
  const auto pointers = TRY(core::host_array(list, count, CL_INVALID_VALUE, "svm_pointers"));
  return callback ? submit_free_by_callback(submission, pointers, callback, user_data)
                  : submit_free(submission, pointers);
}

Result<> enqueue_svm_memcpy(Submission& submission, cl_bool blocking, void* destination,
                            const void* source, size_t size) {
  TRY(require_svm_support(submission.queue().context()));
  return submission.submit(CL_COMMAND_SVM_MEMCPY,
                           TRY(copy_pointer_command(submission.queue(), destination, source, size)),
                           blocking);
}

Result<> record_svm_memcpy(Submission& submission, void* destination, const void* source,
                           size_t size) {
  return enqueue_svm_memcpy(submission, CL_FALSE, destination, source, size);
}

Result<> enqueue_svm_mem_fill(Submission& submission, void* pointer, const void* pattern,
                              size_t pattern_size, size_t size) {
  TRY(require_svm_support(submission.queue().context()));
  return submission.submit(CL_COMMAND_SVM_MEMFILL,
                           TRY(fill_pointer_command(submission.queue(), pointer, "svm_ptr", pattern,
                                                    pattern_size, size)));
}

// Host and device share the bytes, so mapping, unmapping and migrating move nothing.

Result<> enqueue_svm_map(Submission& submission, cl_bool blocking, cl_map_flags flags,
                         void* pointer, size_t size) {
  TRY(require_svm_support(submission.queue().context()));
  TRY(check_map_flags(flags));
  REQUIRE(size > 0, CL_INVALID_VALUE, "size is 0");
  Allocation& allocation = TRY(lookup_svm(submission.queue().context(), pointer, size, "svm_ptr"));
  core::Command command{.also_uses = {&allocation}, .mapping = {core::MappingChange::Kind::map}};
  // The host may use fine-grained memory whether it is mapped or not.
  if (allocation.is(svm_kind) && !has_any(allocation.flags(), CL_MEM_SVM_FINE_GRAIN_BUFFER)) {
    if (flags != CL_MAP_READ) {
      command.mapping.written = new core::MappedRange(
          &allocation, allocation.place_of(pointer).access({size}, core::AccessKind::write));
    }
    allocation.mappings.emplace(pointer, command.mapping.written);
    core::host_pages().on_map(allocation);
  }
  return submission.submit(CL_COMMAND_SVM_MAP, std::move(command), blocking);
}

Result<> enqueue_svm_unmap(Submission& submission, void* pointer) {
  TRY(require_svm_support(submission.queue().context()));
  Allocation& allocation = TRY(lookup_svm(submission.queue().context(), pointer, 1, "svm_ptr"));
  core::Command command{.also_uses = {&allocation}, .mapping = {core::MappingChange::Kind::unmap}};
  if (const auto mapping = allocation.mappings.extract(pointer)) {
    command.mapping.written = mapping.mapped();
    core::host_pages().on_unmap(allocation);
  }
  return submission.submit(CL_COMMAND_SVM_UNMAP, std::move(command));
}

Result<> enqueue_svm_migrate_mem(Submission& submission, cl_uint count, const void** pointers,
                                 const size_t* sizes, cl_mem_migration_flags flags) {
  TRY(require_svm_support(submission.queue().context()));
  REQUIRE(count > 0, CL_INVALID_VALUE, "num_svm_pointers is 0");
  TRY(check_migration_flags(flags));
  TRY(core::host_array(pointers, count, CL_INVALID_VALUE, "svm_pointers"));
  if (sizes) TRY(core::host_array(sizes, count, CL_INVALID_VALUE, "sizes"));
  core::Command command;
  for (cl_uint i = 0; i < count; ++i) {
    command.also_uses.emplace_back(&TRY(lookup_svm(submission.queue().context(), pointers[i],
                                                   sizes ? sizes[i] : 0, {"svm_pointers", i})));
  }
  return submission.submit(CL_COMMAND_SVM_MIGRATE_MEM, std::move(command));
}

}  // namespace gpumock::opencl
