#include <bit>

#include "mock_opencl/abi/entry_points.hpp"
#include "mock_opencl/api/allocation.hpp"
#include "mock_opencl/api/memory.hpp"
#include "mock_opencl/api/submission.hpp"

namespace gpumock::opencl {
namespace {

constexpr cl_version any_pointer_revision = CL_MAKE_VERSION(1, 1, 0);
constexpr cl_version plain_migration_revision = CL_MAKE_VERSION(1, 2, 0);

cl_version usm_revision(const Context& context) {
  return context.devices().front()->platform().version_of(usm_extension);
}

bool has_usm_access(const Context& context, cl_device_info query) {
  return context.limits().has(query) && context.limits().get<cl_bitfield>(query) != 0;
}

bool supports_usm(const Context& context, const core::Kind& kind) {
  if (&kind == &shared_usm_kind) {
    return has_usm_access(context, CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL) ||
           has_usm_access(context, CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL);
  }
  return has_usm_access(context, &kind == &host_usm_kind ? CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL
                                                         : CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL);
}

Result<cl_bitfield> read_usm_flags(const core::Kind& kind, const cl_mem_properties_intel* given) {
  const cl_bitfield flags = TRY(PropertyList<cl_mem_properties_intel>::read(
                                    given, {CL_MEM_ALLOC_FLAGS_INTEL}, CL_INVALID_PROPERTY))
                                .value_or(CL_MEM_ALLOC_FLAGS_INTEL, 0);
  constexpr cl_bitfield placements =
      CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL | CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;
  const cl_bitfield allowed =
      CL_MEM_ALLOC_WRITE_COMBINED_INTEL | (&kind == &shared_usm_kind ? placements : 0);
  REQUIRE(has_only(flags, allowed) && has_at_most_one(flags, placements), CL_INVALID_PROPERTY,
          "CL_MEM_ALLOC_FLAGS_INTEL is {:#x}, which a {} cannot have", flags, kind.name);
  return flags;
}

Result<void*> allocate_usm(const core::Kind& kind, Context& context, cl_device_id device_handle,
                           const cl_mem_properties_intel* properties, size_t size,
                           cl_uint alignment) {
  Device* device = nullptr;
  if (device_handle || &kind == &device_usm_kind) {
    device = &TRY(lookup_device_of(context, context.devices(), device_handle));
  }
  TRY(require_usm_support(context, kind));
  REQUIRE(alignment == 0 || (std::has_single_bit(alignment) && alignment <= sizeof(cl_long16)),
          CL_INVALID_VALUE, "alignment is {}, but must be 0 or a power of two up to {}", alignment,
          sizeof(cl_long16));
  const cl_bitfield flags = TRY(read_usm_flags(kind, properties));
  TRY(check_allocation_size(context, size));
  return Ref<Allocation>(new Allocation(kind, size, context, device, flags))->enter(alignment);
}

Result<Allocation&> lookup_usm_for_free(const Context& context, const void* pointer) {
  return lookup_allocation_for_free(context, pointer,
                                    {&host_usm_kind, &device_usm_kind, &shared_usm_kind}, "ptr");
}

cl_unified_shared_memory_type_intel usm_type_of(const Allocation* allocation) {
  if (!allocation) return CL_MEM_TYPE_UNKNOWN_INTEL;
  if (allocation->is(host_usm_kind)) return CL_MEM_TYPE_HOST_INTEL;
  return allocation->is(device_usm_kind) ? CL_MEM_TYPE_DEVICE_INTEL : CL_MEM_TYPE_SHARED_INTEL;
}

// A hint moves nothing, and the specification finds no range invalid, so memory that is not the
// driver's is passed over.
Result<> submit_hint(Submission& submission, cl_command_type type, const void* pointer) {
  core::Command command;
  if (find_own_allocation(pointer)) {
    command.also_uses.emplace_back(
        &TRY(lookup_allocation(submission.queue().context(), pointer, 0, CL_INVALID_VALUE, "ptr")));
  }
  return submission.submit(type, std::move(command));
}

}  // namespace

Result<> require_usm_support(const Context& context, const core::Kind& kind) {
  REQUIRE(supports_usm(context, kind), CL_INVALID_OPERATION, "no device of {} supports a {}",
          context.describe(), kind.name);
  return {};
}

Result<> require_usm_support(const Context& context) {
  REQUIRE(supports_usm(context, host_usm_kind) || supports_usm(context, device_usm_kind) ||
              supports_usm(context, shared_usm_kind),
          CL_INVALID_OPERATION, "no device of {} supports USM", context.describe());
  return {};
}

Result<Allocation*> lookup_kernel_pointer(const Context& context, const void* pointer, cl_int code,
                                          const Role& role) {
  Allocation* allocation = find_own_allocation(pointer);
  const bool takes_any = usm_revision(context) >= any_pointer_revision ||
                         has_usm_access(context, CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL);
  if (pointer && !takes_any) return &TRY(lookup_allocation(context, pointer, 0, code, role));
  if (allocation && allocation->is_live()) TRY(require_context(*allocation, context, role));
  return allocation;
}

Result<void*> host_mem_alloc(Context& context, const cl_mem_properties_intel* properties,
                             size_t size, cl_uint alignment) {
  return allocate_usm(host_usm_kind, context, nullptr, properties, size, alignment);
}

Result<void*> device_mem_alloc(Context& context, cl_device_id device,
                               const cl_mem_properties_intel* properties, size_t size,
                               cl_uint alignment) {
  return allocate_usm(device_usm_kind, context, device, properties, size, alignment);
}

Result<void*> shared_mem_alloc(Context& context, cl_device_id device,
                               const cl_mem_properties_intel* properties, size_t size,
                               cl_uint alignment) {
  return allocate_usm(shared_usm_kind, context, device, properties, size, alignment);
}

Result<> mem_free(Context& context, void* pointer) {
  if (pointer) TRY(lookup_usm_for_free(context, pointer)).free_now();
  return {};
}

Result<> mem_blocking_free(cl_context handle, void* pointer) {
  const Ref<Context> context = &TRY(lookup<Context>(handle));
  if (!pointer) return {};
  const Ref<Allocation> allocation = &TRY(lookup_usm_for_free(*context, pointer));
  // A launch with indirect access uses the context, which stands for all of its allocations.
  if (!core::executor().wait_for_users_of(*allocation) ||
      !core::executor().wait_for_users_of(*context)) {
    return Failure{deadlock_code};
  }
  // Another thread may have freed it during the wait.
  TRY(lookup_usm_for_free(*context, pointer)).release();
  return {};
}

Result<> get_mem_alloc_info(Context& context, const void* pointer, const Query& query) {
  const Allocation* usm = find_own_allocation(pointer);
  // Any pointer may be asked about, so a freed one is unknown rather than a mistake.
  if (usm && (usm->is(svm_kind) || usm->references() == 0 || !usm->belongs_to(context) ||
              usm->offset_of(pointer) >= usm->size())) {
    usm = nullptr;
  }
  switch (query.name) {
    case CL_MEM_ALLOC_TYPE_INTEL:
      return query.answer<cl_unified_shared_memory_type_intel>(usm_type_of(usm));
    case CL_MEM_ALLOC_BASE_PTR_INTEL:
      return query.answer<const void*>(usm ? usm->address() : nullptr);
    case CL_MEM_ALLOC_SIZE_INTEL:
      return query.answer<size_t>(usm ? usm->size() : 0);
    case CL_MEM_ALLOC_DEVICE_INTEL:
      return query.answer<cl_device_id>(handle_or_null(usm ? usm->device() : nullptr));
    case CL_MEM_ALLOC_FLAGS_INTEL:
      return query.answer<cl_mem_alloc_flags_intel>(usm ? usm->flags() : 0);
    default:
      return query.unknown();
  }
}

Result<> enqueue_mem_fill(Submission& submission, void* pointer, const void* pattern,
                          size_t pattern_size, size_t size) {
  return submission.submit(CL_COMMAND_MEMFILL_INTEL,
                           TRY(fill_pointer_command(submission.queue(), pointer, "dst_ptr", pattern,
                                                    pattern_size, size)));
}

Result<> enqueue_memset(Submission& submission, void* pointer, cl_int value, size_t size) {
  const auto byte = static_cast<cl_uchar>(value);
  return enqueue_mem_fill(submission, pointer, &byte, 1, size);
}

Result<> enqueue_memcpy(Submission& submission, cl_bool blocking, void* destination,
                        const void* source, size_t size) {
  return submission.submit(CL_COMMAND_MEMCPY_INTEL,
                           TRY(copy_pointer_command(submission.queue(), destination, source, size)),
                           blocking);
}

Result<> enqueue_migrate_mem(Submission& submission, const void* pointer, size_t /*size*/,
                             cl_mem_migration_flags flags) {
  TRY(check_migration_flags(flags));
  REQUIRE(flags != 0 || usm_revision(submission.queue().context()) >= plain_migration_revision,
          CL_INVALID_VALUE, "flags is 0, which {} allows from revision 1.2.0", usm_extension);
  return submit_hint(submission, CL_COMMAND_MIGRATEMEM_INTEL, pointer);
}

Result<> enqueue_mem_advise(Submission& submission, const void* pointer, size_t /*size*/,
                            cl_mem_advice_intel advice) {
  REQUIRE(advice == 0, CL_INVALID_VALUE, "advice is {:#x}, but the extension defines none", advice);
  return submit_hint(submission, CL_COMMAND_MEMADVISE_INTEL, pointer);
}

}  // namespace gpumock::opencl
