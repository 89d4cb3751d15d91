#include "layer/cuda/allocations.hpp"

#include "core/order/host_buffers.hpp"
#include "core/order/in_use.hpp"
#include "core/os/guarded_access.hpp"

namespace gpumock::layer::cuda {
namespace {

// One range around all that there has been.
core::ByteRange host_visible{UINTPTR_MAX, 0};

// What memory belongs to that outlasts contexts.
Object& device() {
  static constexpr Kind kind{"CUdevice"};
  static Object* const object = [] {
    const Ref<Plain> made = new Plain(kind, nullptr);
    core::enter_ledger(*made, made.get());
    made->make_driver_owned();
    return made.get();
  }();
  return *object;
}

Memory& add_memory(const Call& call, const Kind& kind, Location location, const void* address,
                   std::size_t size) {
  Context* context = current_context();
  const bool has_owner = context && &kind != &memory_kinds.pool;
  Memory& memory = Memory::create(kind, location, address, size, has_owner ? *context : device());
  if (context && !has_owner) context->add_dependent(memory);
  if (location != Location::device) {
    host_visible = {std::min(host_visible.begin, memory.start()),
                    std::max(host_visible.end, memory.start() + size)};
  }
  return call.made(memory);
}

template <Kind cuda_hip::MemoryKinds::*kind, Location location, typename Address>
Result<> allocate(Call& call, Address* output, size_t size) {
  TRY(call.forward());
  if (*output) add_memory(call, memory_kinds.*kind, location, as_pointer(*output), size);
  return {};
}

Result<> allocate_pitched(Call& call, CUdeviceptr* output, const size_t* pitch, size_t /*width*/,
                          size_t height) {
  TRY(call.forward());
  if (*output)
    add_memory(call, memory_kinds.device, Location::device, as_pointer(*output), *pitch * height);
  return {};
}

Result<> register_memory(Call& call, void* address, size_t size) {
  TRY(call.forward());
  add_memory(call, memory_kinds.registered, Location::pinned, address, size);
  return {};
}

Result<> allocate_on_stream(Call& call, CUdeviceptr* output, size_t size, CUstream handle) {
  Submission submission(call, handle);
  TRY(submission.forward({}));
  if (*output == 0) return {};
  // A graph's memory comes and goes with its launches.
  if (!submission.stream() || !submission.stream()->is_live()) {
    core::forget_real_regions(as_pointer(*output), size);
    return {};
  }
  const Location location =
      location_of(as_pointer(*output)) == Location::pinned ? Location::shared : Location::device;
  Memory& memory = add_memory(call, memory_kinds.pool, location, as_pointer(*output), size);
  submission.stream()->enqueue({.action = "allocation", .allocates = {&memory}});
  return {};
}

Result<> allocate_from_pool(Call& call, CUdeviceptr* output, size_t size, CUmemoryPool /*pool*/,
                            CUstream handle) {
  return allocate_on_stream(call, output, size, handle);
}

// Null if it is not in the ledger.
Result<Ref<Memory>> lookup_for_free(Call& call, const void* address) {
  Ref<Memory> memory = memory_at(address);
  if (memory && !memory->is_live() && memory->address() == address)
    TRY(core::require_reference(*memory, CUDA_ERROR_INVALID_VALUE, "the pointer"));
  call.explains_failure = true;
  return memory;
}

// The driver has refused it.
Failure explain_free(const Call& call, Failure failure, const Memory* memory, const void* address,
                     std::initializer_list<const Kind*> kinds) {
  const bool is_mistake = failure.code == CUDA_ERROR_INVALID_VALUE ||
                          failure.code == CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED;
  if (is_mistake && address && !call.is_by_vendor() &&
      core::require_freeable(memory, address, kinds, failure.code, "the pointer").ok())
    report_refusal(failure.code);
  return failure;
}

Result<> free_memory(Call& call, const void* address, std::initializer_list<const Kind*> kinds) {
  const Ref<Memory> memory = TRY(lookup_for_free(call, address));
  const bool waits = !memory || !is_a(*memory, memory_kinds.pool);
  Context* context = waits && address ? current_context() : nullptr;
  const Tasks work = context ? context->work() : Tasks{};
  // Its pages may be gone when the call returns.
  if (memory && memory->location() != Location::device)
    core::host_buffers().forget(address, memory->size());
  Result<> answer;
  if (!call.forward_release(answer))
    return explain_free(call, answer.failure(), memory.get(), address, kinds);
  learn(work);
  if (!memory || !memory->is_live() || memory->address() != address) return answer;
  if (waits) {
    core::Timeline::learn_users_of(*memory);
  } else if (answer.ok()) {
    core::report_if_in_use(*memory, "freed");
  }
  memory->destroy();
  return answer;
}

Result<> free_on_device(Call& call, CUdeviceptr address) {
  return free_memory(call, as_pointer(address),
                     {&memory_kinds.device, &memory_kinds.managed, &memory_kinds.pool});
}

Result<> free_on_host(Call& call, void* address) {
  return free_memory(call, address, {&memory_kinds.pinned});
}

Result<> unregister_memory(Call& call, void* address) {
  return free_memory(call, address, {&memory_kinds.registered});
}

Result<> free_on_stream(Call& call, CUdeviceptr given, CUstream handle) {
  const void* address = as_pointer(given);
  Submission submission(call, handle);
  const Ref<Memory> memory = TRY(lookup_for_free(call, address));
  Result<> answer;
  if (!call.forward_release(answer))
    return explain_free(call, answer.failure(), memory.get(), address,
                        {&memory_kinds.device, &memory_kinds.pool});
  if (!memory || !memory->is_live() || memory->address() != address) return answer;
  if (Stream* stream = submission.stream(); answer.ok() && stream && stream->is_live())
    stream->enqueue({.action = "free", .frees = {memory}});
  memory->destroy();
  return answer;
}

// The layer does not follow what lies in these addresses.
Result<> reserve_addresses(Call& call, CUdeviceptr* output, size_t size) {
  TRY(call.forward());
  core::forget_real_regions(as_pointer(*output), size);
  return {};
}

Result<> import_memory(Call& call, CUdeviceptr* output) {
  TRY(call.forward());
  CUdeviceptr start = *output;
  size_t size = 1;
  ASK(cuMemGetAddressRange, &start, &size, *output);
  core::forget_real_regions(as_pointer(start), size);
  return {};
}

// A kernel may now reach it by another address.
Result<> get_device_pointer(Call& call, CUdeviceptr* /*output*/, void* address) {
  if (Memory* memory = Memory::around(address); memory && call.caller() == core::Caller::program)
    memory->was_given_to_kernel = true;
  call.explains_failure = true;
  return call.forward();
}

// Its failure is an answer.
Result<> only_ask(Call& call) {
  call.explains_failure = true;
  return call.forward();
}

[[gnu::constructor]] void observe_allocations() {
  OBSERVE(cuMemAlloc, allocate<&cuda_hip::MemoryKinds::device, Location::device, CUdeviceptr>);
  OBSERVE(cuMemAllocManaged,
          allocate<&cuda_hip::MemoryKinds::managed, Location::shared, CUdeviceptr>);
  OBSERVE(cuMemAllocHost, allocate<&cuda_hip::MemoryKinds::pinned, Location::pinned, void*>);
  OBSERVE(cuMemHostAlloc, allocate<&cuda_hip::MemoryKinds::pinned, Location::pinned, void*>);
  OBSERVE(cuMemAllocPitch, allocate_pitched);
  OBSERVE(cuMemHostRegister, register_memory);
  OBSERVE(cuMemAllocAsync, allocate_on_stream);
  OBSERVE(cuMemAllocFromPoolAsync, allocate_from_pool);
  OBSERVE(cuMemFree, free_on_device);
  OBSERVE(cuMemFreeHost, free_on_host);
  OBSERVE(cuMemHostUnregister, unregister_memory);
  OBSERVE(cuMemFreeAsync, free_on_stream);
  OBSERVE(cuMemAddressReserve, reserve_addresses);
  OBSERVE(cuIpcOpenMemHandle, import_memory);
  OBSERVE(cuMemPoolImportPointer, import_memory);
  OBSERVE(cuMemHostGetDevicePointer, get_device_pointer);
  OBSERVE(cuPointerGetAttribute, only_ask);
  OBSERVE(cuMemGetAddressRange, only_ask);
  OBSERVE(cuMemHostGetFlags, only_ask);
  OBSERVE(cuFuncGetParamInfo, only_ask);
  OBSERVE(cuKernelGetParamInfo, only_ask);
  OBSERVE(cuCtxGetDevice, only_ask);
  OBSERVE(cuGetExportTable, only_ask);
}

}  // namespace

Location location_of(const void* address) {
  CUpointer_attribute names[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED};
  unsigned type = 0, is_managed = 0;
  void* values[] = {&type, &is_managed};
  ASK(cuPointerGetAttributes, 2, names, values, reinterpret_cast<CUdeviceptr>(address));
  return is_managed != 0                ? Location::shared
         : type == CU_MEMORYTYPE_DEVICE ? Location::device
         : type == CU_MEMORYTYPE_HOST   ? Location::pinned
                                        : Location::pageable;
}

bool is_valid_address(const void* address) {
  return location_of(address) != Location::pageable || core::is_readable(address, 1);
}

Ref<Memory> memory_at(const void* address) {
  Ref<Memory> memory = Memory::around(address);
  if (!memory || memory->is_live()) return memory;
  // A pool keeps a freed block mapped, but gives it out again only where the layer sees that.
  const bool is_stale = is_a(*memory, memory_kinds.pool) ? !core::is_readable(address, 1)
                                                         : !is_valid_address(address);
  Memory* now = Memory::around(address);
  return now && (now->is_live() || (is_stale && now == memory.get())) ? now : nullptr;
}

bool may_be_host_visible(const void* address) {
  const auto word = reinterpret_cast<std::uintptr_t>(address);
  return word >= host_visible.begin && word < host_visible.end;
}

bool has_host_visible_memory() { return host_visible.end != 0; }

}  // namespace gpumock::layer::cuda
