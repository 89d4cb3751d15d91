#include "layer/opencl/pointers.hpp"

#include "core/ledger/host_memory.hpp"
#include "core/order/in_use.hpp"
#include "core/os/guarded_access.hpp"

namespace gpumock::layer::opencl {
namespace {

// Such a device takes any pointer, and a freed allocation's may be the heap's again.
bool has_system_svm(const Call& call) {
  if (!call.home().context) return true;
  auto* context = static_cast<cl_context>(const_cast<void*>(call.home().context->address()));
  const auto devices =
      ask<std::array<cl_device_id, 64>>(driver.clGetContextInfo, context, CL_CONTEXT_DEVICES);
  return (ask<cl_bitfield>(driver.clGetDeviceInfo, devices[0], CL_DEVICE_SVM_CAPABILITIES) &
          CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) != 0;
}

Result<> allocate(Call& call, const Kind& kind, Location location, size_t size) {
  const core::Hold<Object> context = call.subject();
  TRY(call.forward());
  if (call.result && context.get()) {
    // Kernels may reach it through pointers in memory.
    Memory::create(kind, location, call.result, size, *context.get()).was_given_to_kernel = true;
  }
  return {};
}

Result<> svm_alloc(Call& call, cl_context /*context*/, cl_svm_mem_flags flags, size_t size) {
  const bool is_fine = (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0;
  return allocate(call, svm_kind, is_fine ? Location::shared : Location::pinned, size);
}

Result<> host_usm_alloc(Call& call, cl_context /*context*/,
                        const cl_mem_properties_intel* /*properties*/, size_t size) {
  return allocate(call, host_usm_kind, Location::shared, size);
}

template <const Kind& kind, Location location>
Result<> usm_alloc(Call& call, cl_context /*context*/, cl_device_id /*device*/,
                   const cl_mem_properties_intel* /*properties*/, size_t size) {
  return allocate(call, kind, location, size);
}

// Null if the layer cannot know it.
Result<Memory*> lookup_for_free(const Call& call, const void* pointer, const Role& role) {
  Memory* memory = Memory::around(pointer);
  if (!pointer || !call.home().context || (!memory && unseen_creators != 0))
    return static_cast<Memory*>(nullptr);
  TRY(core::require_freeable(memory, pointer,
                             {&svm_kind, &host_usm_kind, &device_usm_kind, &shared_usm_kind},
                             CL_INVALID_VALUE, role));
  if (memory->belongs_to(*call.home().context)) return memory;
  return core::reject(Rule::wrong_context, CL_INVALID_CONTEXT,
                      fmt::format("{} is {}, which is not of {}", role.text(), memory->describe(),
                                  call.home().context->describe()),
                      {memory});
}

Result<> free_now(Call& call, cl_context /*context*/, void* pointer) {
  if (Memory* memory = TRY(lookup_for_free(call, pointer, "the pointer"))) {
    core::report_if_in_use(*memory, "freed");
    memory->release();
  }
  return call.forward();
}

Result<> free_after_users(Call& call, cl_context /*context*/, void* pointer) {
  const Ref<Memory> memory = TRY(lookup_for_free(call, pointer, "ptr"));
  TRY(call.forward());
  // It waits for the launches with indirect access too.
  assume_all_finished();
  if (memory) memory->destroy();
  return {};
}

Result<> enqueue_svm_free(Call& call, cl_command_queue /*queue*/, cl_uint count, void** pointers,
                          void (*callback)(cl_command_queue, cl_uint, void**, void*)) {
  Command& command = call.command();
  command.action = "free";
  // The callback frees them itself.
  command.may_tell_host = callback != nullptr;
  if (callback || !pointers) return call.forward();
  for (void* pointer : TRY(core::host_array(pointers, count, CL_INVALID_VALUE, "svm_pointers"))) {
    if (Memory* memory = TRY(lookup_for_free(call, pointer, "a pointer")))
      command.frees.emplace_back(memory);
  }
  command.on_finish = [freed = command.frees] {
    for (const Ref<Object>& memory : freed) memory->destroy();
  };
  return call.forward();
}

Result<> copy_pointers(Call& call, cl_command_queue /*queue*/, cl_bool& blocking, void* to,
                       const void* from, size_t size) {
  Command& command = call.command();
  command.action = "copy";
  command.destination = TRY(place_at(to, {{size}}, "dst_ptr"));
  command.source = TRY(place_at(from, {{size}}, "src_ptr"));
  call.blocking = &blocking;
  call.is_fetch = to && from && command.destination->host && !command.source->host;
  return call.forward();
}

Result<> fill_pointer(Call& call, cl_command_queue /*queue*/, void* to, const void* /*pattern*/,
                      size_t /*pattern_size*/, size_t size) {
  call.command().action = "fill";
  if (Memory* memory = TRY(allocation_at(call, to, "the pointer")))
    call.command().destination = TRY(Place::in(*memory, to, {{size}}, CL_INVALID_VALUE));
  return call.forward();
}

Result<> set_pointer(Call& call, cl_command_queue queue, void* to, cl_int /*value*/, size_t size) {
  return fill_pointer(call, queue, to, nullptr, 1, size);
}

Result<> use_pointer(Call& call, const char* action, const void* pointer) {
  call.command().action = action;
  if (Memory* memory = TRY(allocation_at(call, pointer, "svm_ptr")))
    call.command().also_uses.emplace_back(memory);
  return call.forward();
}

Result<> svm_map(Call& call, cl_command_queue /*queue*/, cl_bool& blocking, cl_map_flags /*flags*/,
                 void* pointer) {
  call.blocking = &blocking;
  return use_pointer(call, "clEnqueueSVMMap", pointer);
}

Result<> svm_unmap(Call& call, cl_command_queue /*queue*/, void* pointer) {
  return use_pointer(call, "clEnqueueSVMUnmap", pointer);
}

[[gnu::constructor]] void observe_pointers() {
  OBSERVE(clSVMAlloc, svm_alloc);
  OBSERVE(clHostMemAllocINTEL, host_usm_alloc);
  OBSERVE(clDeviceMemAllocINTEL, usm_alloc<device_usm_kind, Location::device>);
  OBSERVE(clSharedMemAllocINTEL, usm_alloc<shared_usm_kind, Location::shared>);
  OBSERVE(clSVMFree, free_now);
  OBSERVE(clMemFreeINTEL, free_now);
  OBSERVE(clMemBlockingFreeINTEL, free_after_users);
  OBSERVE(clEnqueueSVMFree, enqueue_svm_free);
  OBSERVE(clEnqueueSVMMemcpy, copy_pointers);
  OBSERVE(clEnqueueMemcpyINTEL, copy_pointers);
  OBSERVE(clEnqueueSVMMemFill, fill_pointer);
  OBSERVE(clEnqueueMemFillINTEL, fill_pointer);
  OBSERVE(clEnqueueMemsetINTEL, set_pointer);
  OBSERVE(clEnqueueSVMMap, svm_map);
  OBSERVE(clEnqueueSVMUnmap, svm_unmap);
}

}  // namespace

Result<std::optional<Place>> place_at(const void* pointer, const core::Shape& shape,
                                      const Role& role) {
  if (!pointer) return std::optional<Place>();
  Memory* memory = Memory::around(pointer);
  if (memory && memory->is_live())
    return std::optional(TRY(Place::in(*memory, pointer, shape, CL_INVALID_VALUE)));
  if (core::is_readable(pointer, 1)) return std::optional(Place::on_host(pointer, shape));
  if (memory && unseen_creators == 0) return core::reject_use_of(*memory, CL_INVALID_VALUE, role);
  return std::optional(Place{});
}

Result<Memory*> allocation_at(const Call& call, const void* pointer, const Role& role) {
  const Ref<Memory> memory = Memory::around(pointer);
  if (!memory || memory->is_live()) return memory.get();
  if (unseen_creators != 0 || has_system_svm(call)) return static_cast<Memory*>(nullptr);
  return core::reject_use_of(*memory, CL_INVALID_VALUE, role);
}

}  // namespace gpumock::layer::opencl
