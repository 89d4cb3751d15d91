#include "mock_opencl/memory.hpp"

#include "core/sim/transfers.hpp"
#include "mock_opencl/abi/entry_points.hpp"
#include "mock_opencl/allocation.hpp"
#include "mock_opencl/submission.hpp"

namespace gpumock::opencl {
namespace {

constexpr core::Kind mapped_copy_kind{"mapped copy of a cl_mem"};

// An allocation, so that a transfer from a mapped pointer is checked, and keeps the bytes.
Ref<core::Allocation> make_mapped_copy(Context& context, size_t size) {
  Ref<core::Allocation> copy = new core::Allocation(mapped_copy_kind, size, context);
  copy->allocate(core::Visibility::host,
                 context.limits().get<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8);
  copy->make_driver_owned();
  return copy;
}

Result<> migrate(cl_command_type type, cl_command_queue queue, cl_uint count, const cl_mem* handles,
                 cl_mem_migration_flags flags, cl_uint wait_count, const cl_event* wait_list,
                 cl_event* event) {
  auto submission = TRY(Submission::prepare(queue, wait_count, wait_list, event));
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

Memory::Memory(Context& context, const Request& request)
    : Object(kind),
      context_(context),
      type_(request.type),
      has_property_list_(request.has_property_list),
      flags_(request.flags != 0 ? request.flags : CL_MEM_READ_WRITE),
      parent_(request.parent),
      own_storage_(request.size) {
  set_bytes(size());
  if (parent_) {
    add_parent(*parent_);
    storage_ = parent_->storage_;
    offset_ = parent_->offset_ + request.offset;
    allocation_ = parent_->allocation_;
    if (parent_->host_pointer_) {
      host_pointer_ = static_cast<std::byte*>(parent_->host_pointer_) + request.offset;
    }
    return;
  }
  add_parent(context);
  if (!has_any(flags_, CL_MEM_USE_HOST_PTR)) return;
  host_pointer_ = request.host_pointer;
  if (Allocation* allocation = find_own_allocation(host_pointer_)) {
    add_parent(*allocation);
    const core::Place shared = allocation->place_of(host_pointer_);
    storage_ = shared.storage;
    offset_ = shared.offset;
    allocation_ = allocation;
  }
}

core::Place Memory::mapped_place() {
  core::Place host;
  if (allocation_) {
    host = place();
  } else if (host_pointer_) {
    host = core::Place::on_host(host_pointer_);
  } else if (parent_) {
    host = parent_->mapped_place().advanced(offset_in_parent());
  } else {
    if (!mapped_copy_) mapped_copy_ = make_mapped_copy(context_, size());
    host = mapped_copy_->place_of(mapped_copy_->address());
  }
  host.is_private = true;
  return host;
}

bool Memory::has_destructor_callback() const {
  return !destructor_callbacks.empty() || (parent_ && parent_->has_destructor_callback());
}

void Memory::on_death() {
  reservation_ = {};
  if (mapped_copy_) std::exchange(mapped_copy_, {})->release();
  destructor_callbacks.on_death(*this);
}

void Memory::on_retire() {
  own_storage_.release();
  if (has_destructor_callback()) core::Timeline::learn_users_of(*this);
  destructor_callbacks.on_retire();
}

Result<cl_mem> make_memory(const Ref<Memory>& memory, const core::Place& contents,
                           const core::Extent& extent) {
  if (!memory->allocation() && !memory->parent()) {
    auto reservation = core::reserve_device_memory(memory->size());
    if (!reservation) return Failure{CL_MEM_OBJECT_ALLOCATION_FAILURE};
    memory->reservation_ = std::move(*reservation);
  }
  const bool has_contents = contents.storage || contents.offset != 0;
  // A long copy releases the lock.
  const core::Hold<Context> context = &memory->context();
  if (has_contents && !memory->allocation())
    core::copy_at_once({memory->place(), contents, extent});
  core::enter_ledger_with_handle(*memory, dispatch_table());
  return handle_of(*memory);
}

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

Result<> set_mem_object_destructor_callback(cl_mem handle, void (*callback)(cl_mem, void*),
                                            void* user_data) {
  Memory& memory = TRY(lookup<Memory>(handle));
  REQUIRE(callback, CL_INVALID_VALUE, "pfn_notify is null");
  memory.destructor_callbacks.add([=] { callback(handle, user_data); });
  return {};
}

Result<> get_mem_object_info(cl_mem handle, cl_mem_info name, size_t capacity, void* value,
                             size_t* size_out) {
  const Memory& memory = TRY(lookup<Memory>(handle));
  const Query query{name, capacity, value, size_out};
  switch (name) {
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

Result<> enqueue_migrate_mem_objects(cl_command_queue queue, cl_uint count, const cl_mem* handles,
                                     cl_mem_migration_flags flags, cl_uint wait_count,
                                     const cl_event* wait_list, cl_event* event) {
  return migrate(CL_COMMAND_MIGRATE_MEM_OBJECTS, queue, count, handles, flags, wait_count,
                 wait_list, event);
}

Result<> enqueue_migrate_mem_object_ext(cl_command_queue queue, cl_uint count,
                                        const cl_mem* handles, cl_mem_migration_flags_ext flags,
                                        cl_uint wait_count, const cl_event* wait_list,
                                        cl_event* event) {
  return migrate(CL_COMMAND_MIGRATE_MEM_OBJECT_EXT, queue, count, handles, flags, wait_count,
                 wait_list, event);
}

}  // namespace gpumock::opencl
