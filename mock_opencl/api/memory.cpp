#include "mock_opencl/api/memory.hpp"

#include "mock_opencl/abi/entry_points.hpp"
#include "mock_opencl/api/allocation.hpp"
#include "mock_opencl/api/submission.hpp"

namespace gpumock::opencl {
namespace {

Result<> migrate(Submission& submission, cl_command_type type, cl_uint count, const cl_mem* handles,
                 cl_mem_migration_flags flags) {
  REQUIRE(count > 0, CL_INVALID_VALUE, "num_mem_objects is 0");
  TRY(check_migration_flags(flags));
  TRY(core::host_array(handles, count, CL_INVALID_VALUE, "mem_objects"));
  core::Command command;
  for (cl_uint i = 0; i < count; ++i) {
    command.also_uses.emplace_back(
        &TRY(lookup_beside<Memory>(submission.queue(), handles[i], {"mem_objects", i})));
  }
  return submission.submit(type, std::move(command));
}

}  // namespace

Result<> check_allocation_size(const Context& context, size_t size) {
  REQUIRE(size > 0 && size <= context.max_allocation(), CL_INVALID_BUFFER_SIZE,
          "size is {}, but must be from 1 to {}", size, context.max_allocation());
  return {};
}

Result<> check_memory_flags(cl_mem_flags flags) {
  REQUIRE(has_only(flags, kernel_access_flags | host_access_flags | host_pointer_flags),
          CL_INVALID_VALUE, "flags is {:#x}, which has unknown bits", flags);
  REQUIRE(has_at_most_one(flags, kernel_access_flags) &&
              has_at_most_one(flags, host_access_flags) &&
              has_at_most_one(flags, CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR) &&
              has_at_most_one(flags, CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR),
          CL_INVALID_VALUE, "flags is {:#x}, which has flags that exclude each other", flags);
  return {};
}

Result<core::Place> check_host_pointer(cl_mem_flags flags, void* pointer, size_t size) {
  if (has_any(flags, CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) {
    return resolve_reachable(pointer, size, CL_INVALID_HOST_PTR, "host_ptr");
  }
  REQUIRE(!pointer, CL_INVALID_HOST_PTR,
          "host_ptr is given without CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR");
  return core::Place{};
}

Result<cl_mem_flags> derive_flags(cl_mem_flags flags, const Memory& parent) {
  TRY(check_memory_flags(flags));
  REQUIRE(!has_any(flags, host_pointer_flags), CL_INVALID_VALUE,
          "flags has a host pointer flag, which can only be inherited from {}", parent.describe());
  const cl_mem_flags kernel_limit = parent.flags() & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
  const cl_mem_flags host_limit = parent.flags() & host_access_flags;
  REQUIRE((kernel_limit == 0 || has_only(flags & kernel_access_flags, kernel_limit)) &&
              (host_limit == 0 ||
               has_only(flags & host_access_flags, host_limit | CL_MEM_HOST_NO_ACCESS)),
          CL_INVALID_VALUE, "flags is {:#x}, which allows more than the {:#x} of {}", flags,
          parent.flags(), parent.describe());
  for (const cl_mem_flags group : {kernel_access_flags, host_access_flags, host_pointer_flags}) {
    if (!has_any(flags, group)) flags |= parent.flags() & group;
  }
  return flags;
}

Result<> check_host_access(const Memory& memory, bool reads, bool writes) {
  REQUIRE(!reads || !has_any(memory.flags(), CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS),
          CL_INVALID_OPERATION, "the flags of {} forbid the host to read it", memory.describe());
  REQUIRE(!writes || !has_any(memory.flags(), CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS),
          CL_INVALID_OPERATION, "the flags of {} forbid the host to write it", memory.describe());
  return {};
}

Result<> check_map_flags(cl_map_flags flags) {
  REQUIRE(has_only(flags, CL_MAP_READ | CL_MAP_WRITE) || flags == CL_MAP_WRITE_INVALIDATE_REGION,
          CL_INVALID_VALUE, "map_flags is {:#x}", flags);
  return {};
}

Result<> check_migration_flags(cl_mem_migration_flags flags) {
  REQUIRE(has_only(flags, CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED),
          CL_INVALID_VALUE, "flags is {:#x}", flags);
  return {};
}

Result<bool> check_memory_properties(const cl_mem_properties* properties) {
  if (!properties) return false;
  TRY(PropertyList<cl_mem_properties>::read(properties, {}, CL_INVALID_PROPERTY));
  return true;
}

Result<> retain_mem_object(cl_mem handle) { return retain<Memory>(handle); }

Result<> release_mem_object(cl_mem handle) { return release<Memory>(handle); }

Result<> set_mem_object_destructor_callback(Memory& memory, void (*callback)(cl_mem, void*),
                                            void* user_data) {
  REQUIRE(callback, CL_INVALID_VALUE, "pfn_notify is null");
  memory.destructor_callbacks.add([=, handle = handle_of(memory)] { callback(handle, user_data); });
  return {};
}

Result<> get_mem_object_info(Memory& memory, const Query& query) {
  switch (query.name) {
    case CL_MEM_TYPE:
      return query.answer<cl_mem_object_type>(memory.type());
    case CL_MEM_FLAGS:
      return query.answer<cl_mem_flags>(memory.flags());
    case CL_MEM_SIZE:
      return query.answer<size_t>(memory.size());
    case CL_MEM_HOST_PTR:
      return query.answer<void*>(memory.host_pointer());
    case CL_MEM_MAP_COUNT:
      return query.answer<cl_uint>(memory.mappings.size());
    case CL_MEM_REFERENCE_COUNT:
      return query.answer<cl_uint>(memory.references());
    case CL_MEM_CONTEXT:
      return query.answer<cl_context>(handle_of(memory.context()));
    case CL_MEM_ASSOCIATED_MEMOBJECT:
      return query.answer<cl_mem>(handle_or_null(memory.parent()));
    case CL_MEM_OFFSET:
      return query.answer<size_t>(memory.offset_in_parent());
    case CL_MEM_USES_SVM_POINTER:
      return query.answer<cl_bool>(
          memory.allocation() && memory.allocation()->is(svm_kind) ? CL_TRUE : CL_FALSE);
    case CL_MEM_PROPERTIES:
      return query.answer_list(std::vector<cl_mem_properties>(memory.has_property_list() ? 1 : 0));
    default:
      return query.unknown();
  }
}

Result<> enqueue_migrate_mem_objects(Submission& submission, cl_uint count, const cl_mem* handles,
                                     cl_mem_migration_flags flags) {
  return migrate(submission, CL_COMMAND_MIGRATE_MEM_OBJECTS, count, handles, flags);
}

Result<> enqueue_migrate_mem_object_ext(Submission& submission, cl_uint count,
                                        const cl_mem* handles, cl_mem_migration_flags_ext flags) {
  return migrate(submission, CL_COMMAND_MIGRATE_MEM_OBJECT_EXT, count, handles, flags);
}

}  // namespace gpumock::opencl
