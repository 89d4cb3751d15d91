#include "core/support/text.hpp"
#include "mock_opencl/abi/entry_points.hpp"
#include "mock_opencl/api/allocation.hpp"
#include "mock_opencl/api/context.hpp"
#include "mock_opencl/objects/image.hpp"
#include "mock_opencl/objects/kernel.hpp"
#include "mock_opencl/objects/memory.hpp"
#include "mock_opencl/objects/sampler.hpp"

namespace gpumock::opencl {
namespace {

using device_code::Parameter;
using device_code::ParameterKind;
using Bound = Kernel::BoundArgument;

template <typename T>
std::vector<std::byte> bytes_of(const T& value) {
  const auto bytes = std::as_bytes(std::span(&value, 1));
  return {bytes.begin(), bytes.end()};
}

// One call of clSetKernelArg.
struct GivenArgument {
  const Kernel& kernel;
  const Parameter& parameter;
  Role role;
  size_t size;
  const void* value;

  // SPIR-V need not have names.
  std::string declaration() const {
    const std::string both = parameter.type_name + ' ' + parameter.name;
    return both == " " ? "" : fmt::format(" ({})", core::trim(both));
  }

  Result<> require_size(size_t expected) const {
    REQUIRE(size == expected, CL_INVALID_ARG_SIZE, "arg_size is {}, but {}{} takes {}", size,
            role.text(), declaration(), expected);
    return {};
  }

  // A pointer to nothing gets the code of an invalid object.
  template <typename T, typename Handle = typename T::Handle>
  Result<Handle> read_handle() const {
    TRY(require_size(sizeof(Handle)));
    TRY(core::require_host_range(value, size, T::invalid, "arg_value"));
    Handle handle = nullptr;
    std::memcpy(&handle, value, size);
    return handle;
  }

  Result<Memory&> read_memory(cl_mem handle) const {
    return lookup_beside<Memory>(kernel, handle, role);
  }
};

Bound bind_memory(Memory& memory, bool may_write) {
  return {{.bytes = bytes_of(handle_of(memory)),
           .is_memory = true,
           .is_handle = true,
           .memory = memory.place(),
           .memory_size = memory.size(),
           .may_write = may_write && !has_any(memory.flags(), CL_MEM_READ_ONLY)},
          &memory};
}

Bound bind_null_pointer() { return {{.bytes = bytes_of<void*>(nullptr), .is_memory = true}}; }

Result<Bound> bind_value(const GivenArgument& given) {
  REQUIRE(given.value, CL_INVALID_ARG_VALUE, "arg_value is null, but {} is a value",
          given.role.text());
  TRY(given.require_size(given.parameter.size));
  const auto bytes = TRY(core::host_array(static_cast<const std::byte*>(given.value), given.size,
                                          CL_INVALID_ARG_VALUE, "arg_value"));
  return Bound{{.bytes = {bytes.begin(), bytes.end()}}};
}

Result<Bound> bind_local(const GivenArgument& given) {
  REQUIRE(!given.value, CL_INVALID_ARG_VALUE, "arg_value is not null, but {} is __local",
          given.role.text());
  REQUIRE(given.size > 0, CL_INVALID_ARG_SIZE, "arg_size is 0, but {} is __local",
          given.role.text());
  return Bound{{.local_size = given.size}};
}

Result<Bound> bind_buffer(const GivenArgument& given) {
  // The size must be a cl_mem's only if there is one to read.
  if (!given.value) return bind_null_pointer();
  cl_mem handle = TRY(given.read_handle<Memory>());
  if (!handle) return bind_null_pointer();
  Memory& memory = TRY(given.read_memory(handle));
  REQUIRE(memory.is_buffer(), CL_INVALID_MEM_OBJECT, "{} takes a buffer, but is given {}",
          given.role.text(), memory.describe());
  return bind_memory(memory, given.parameter.kind != ParameterKind::constant_pointer);
}

Result<Bound> bind_image(const GivenArgument& given) {
  constexpr cl_mem_object_type by_shape[] = {
      CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE1D_ARRAY, CL_MEM_OBJECT_IMAGE1D_BUFFER,
      CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE2D_ARRAY, CL_MEM_OBJECT_IMAGE3D};
  Memory& memory = TRY(given.read_memory(TRY(given.read_handle<Memory>())));
  REQUIRE(memory.type() == by_shape[static_cast<size_t>(given.parameter.shape)],
          CL_INVALID_MEM_OBJECT, "{} is an {}, which {} is not", given.role.text(),
          given.parameter.type_name, memory.describe());
  const bool reads = given.parameter.access != device_code::Access::write_only;
  const bool writes = given.parameter.access != device_code::Access::read_only;
  REQUIRE(!(reads && has_any(memory.flags(), CL_MEM_WRITE_ONLY)) &&
              !(writes && has_any(memory.flags(), CL_MEM_READ_ONLY)),
          CL_INVALID_ARG_VALUE, "the flags of {} forbid the access that {} declares",
          memory.describe(), given.role.text());
  Bound bound = bind_memory(memory, writes);
  bound.value.image = &static_cast<const Image&>(memory).layout();
  return bound;
}

Result<Bound> bind_sampler(const GivenArgument& given) {
  cl_sampler handle = TRY(given.read_handle<Sampler>());
  Sampler& sampler = TRY(lookup_beside<Sampler>(given.kernel, handle, given.role));
  return Bound{{.bytes = bytes_of(handle), .sampler = sampler.bits()}, &sampler};
}

Result<Bound> bind_argument(const GivenArgument& given) {
  switch (given.parameter.kind) {
    case ParameterKind::value:
      return bind_value(given);
    case ParameterKind::local_pointer:
      return bind_local(given);
    case ParameterKind::image:
      return bind_image(given);
    case ParameterKind::sampler:
      return bind_sampler(given);
    default:
      return bind_buffer(given);
  }
}

Result<> require_pointer_parameter(const Kernel& kernel, cl_uint index) {
  const Parameter& parameter = TRY(kernel.parameter(index));
  REQUIRE(parameter.points_to_device_memory(), CL_INVALID_ARG_VALUE,
          "{} is no __global or __constant pointer",
          Role::kernel_argument(kernel.name(), index).text());
  return {};
}

// `allocation` may be null, and the pointer may be past its end.
void bind_pointer(Kernel& kernel, cl_uint index, const void* pointer, Allocation* allocation) {
  Bound bound{{.bytes = bytes_of(pointer), .is_memory = true}, allocation};
  if (allocation) {
    const size_t offset = std::min(allocation->offset_of(pointer), allocation->size());
    bound.value.memory = allocation->place_of(allocation->address()).advanced(offset);
    bound.value.memory_size = allocation->size() - offset;
    bound.value.may_write =
        kernel.signature().parameters[index].kind == ParameterKind::global_pointer;
  }
  kernel.arguments[index] = std::move(bound);
}

Result<Allocation*> lookup_svm_pointer(const Context& context, const void* pointer, cl_int code,
                                       const Role& role) {
  if (!pointer) return nullptr;
  return &TRY(lookup_allocation(context, pointer, 0, code, role));
}

Result<std::vector<Ref<core::Object>>> read_indirect_memory(const Context& context, size_t size,
                                                            const void* value,
                                                            decltype(lookup_svm_pointer) look_up) {
  REQUIRE(size % sizeof(void*) == 0, CL_INVALID_VALUE,
          "param_value_size is {}, which is no whole number of pointers", size);
  const auto pointers =
      TRY(core::host_array(static_cast<const void* const*>(value), size / sizeof(void*),
                           CL_INVALID_VALUE, "param_value"));
  std::vector<Ref<core::Object>> allocations;
  for (size_t i = 0; i < pointers.size(); ++i) {
    Allocation* allocation =
        TRY(look_up(context, pointers[i], CL_INVALID_VALUE, {"param_value", i}));
    if (allocation) allocations.emplace_back(allocation);
  }
  return allocations;
}

Result<bool> read_switch(size_t size, const void* value) {
  REQUIRE(size == sizeof(cl_bool), CL_INVALID_VALUE,
          "param_value_size is {}, not that of a cl_bool", size);
  return TRY(core::host_array(static_cast<const cl_bool*>(value), 1, CL_INVALID_VALUE,
                              "param_value"))[0] != CL_FALSE;
}

Result<> set_indirect_access(Kernel& kernel, const core::Kind& kind, size_t size,
                             const void* value) {
  TRY(require_usm_support(kernel.context(), kind));
  if (TRY(read_switch(size, value))) {
    kernel.indirect.usm_kinds.insert(&kind);
  } else {
    kernel.indirect.usm_kinds.erase(&kind);
  }
  return {};
}

}  // namespace

Result<> set_kernel_arg(Kernel& kernel, cl_uint index, size_t size, const void* value) {
  const Parameter& parameter = TRY(kernel.parameter(index));
  kernel.arguments[index] = TRY(
      bind_argument({kernel, parameter, Role::kernel_argument(kernel.name(), index), size, value}));
  return {};
}

Result<> set_kernel_arg_svm_pointer(Kernel& kernel, cl_uint index, const void* pointer) {
  TRY(require_svm_support(kernel.context()));
  TRY(require_pointer_parameter(kernel, index));
  bind_pointer(kernel, index, pointer,
               TRY(lookup_svm_pointer(kernel.context(), pointer, CL_INVALID_ARG_VALUE,
                                      Role::kernel_argument(kernel.name(), index))));
  return {};
}

Result<> set_kernel_arg_mem_pointer(Kernel& kernel, cl_uint index, const void* pointer) {
  TRY(require_pointer_parameter(kernel, index));
  bind_pointer(kernel, index, pointer,
               TRY(lookup_kernel_pointer(kernel.context(), pointer, CL_INVALID_ARG_VALUE,
                                         Role::kernel_argument(kernel.name(), index))));
  return {};
}

Result<> set_kernel_exec_info(Kernel& kernel, cl_kernel_exec_info name, size_t size,
                              const void* value) {
  const Context& context = kernel.context();
  switch (name) {
    case CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL:
      return set_indirect_access(kernel, host_usm_kind, size, value);
    case CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL:
      return set_indirect_access(kernel, device_usm_kind, size, value);
    case CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL:
      return set_indirect_access(kernel, shared_usm_kind, size, value);
    case CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL:
      TRY(require_usm_support(context));
      kernel.indirect.usm = TRY(read_indirect_memory(context, size, value, lookup_kernel_pointer));
      return {};
    case CL_KERNEL_EXEC_INFO_SVM_PTRS:
      TRY(require_svm_support(context));
      kernel.indirect.svm = TRY(read_indirect_memory(context, size, value, lookup_svm_pointer));
      return {};
    default:
      TRY(require_svm_support(context));
      REQUIRE(name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, CL_INVALID_VALUE,
              "param_name is {:#x}", name);
      REQUIRE(!TRY(read_switch(size, value)), CL_INVALID_OPERATION,
              "the device has no fine-grained system SVM");
      return {};
  }
}

}  // namespace gpumock::opencl
