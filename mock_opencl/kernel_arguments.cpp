#include "mock_opencl/entry_points.hpp"
#include "mock_opencl/kernel.hpp"
#include "mock_opencl/memory.hpp"
#include "mock_opencl/sampler.hpp"
#include "mock_opencl/svm.hpp"

namespace gpumock::opencl {
namespace {

using compiler::Parameter;
using compiler::ParameterKind;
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

  Result<> require_size(size_t expected) const {
    REQUIRE(size == expected, CL_INVALID_ARG_SIZE, "arg_size is {}, but {} ({} {}) takes {}", size,
            role.text(), parameter.type_name, parameter.name, expected);
    return {};
  }

  template <typename Handle>
  Result<Handle> read_handle() const {
    TRY(require_size(sizeof(Handle)));
    TRY(core::require_host_range(value, size, CL_INVALID_ARG_VALUE, "arg_value"));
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
  cl_mem handle = TRY(given.read_handle<cl_mem>());
  if (!handle) return bind_null_pointer();
  Memory& memory = TRY(given.read_memory(handle));
  REQUIRE(memory.is_buffer(), CL_INVALID_MEM_OBJECT, "{} takes a buffer, but is given {}",
          given.role.text(), memory.describe());
  return bind_memory(memory, given.parameter.kind == ParameterKind::global_pointer);
}

Result<Bound> bind_image(const GivenArgument& given) {
  Memory& memory = TRY(given.read_memory(TRY(given.read_handle<cl_mem>())));
  REQUIRE(memory.type() == given.parameter.image_type, CL_INVALID_MEM_OBJECT,
          "{} is an {}, which {} is not", given.role.text(), given.parameter.type_name,
          memory.describe());
  const bool reads = given.parameter.access_qualifier != CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
  const bool writes = given.parameter.access_qualifier != CL_KERNEL_ARG_ACCESS_READ_ONLY;
  REQUIRE(!(reads && has_any(memory.flags(), CL_MEM_WRITE_ONLY)) &&
              !(writes && has_any(memory.flags(), CL_MEM_READ_ONLY)),
          CL_INVALID_ARG_VALUE, "the flags of {} forbid the access that {} declares",
          memory.describe(), given.role.text());
  return bind_memory(memory, writes);
}

Result<Bound> bind_sampler(const GivenArgument& given) {
  cl_sampler handle = TRY(given.read_handle<cl_sampler>());
  Sampler& sampler = TRY(lookup_beside<Sampler>(given.kernel, handle, given.role));
  return Bound{{.bytes = bytes_of(handle)}, &sampler};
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

Result<> set_indirect_memory(Kernel& kernel, size_t size, const void* value) {
  REQUIRE(size % sizeof(void*) == 0, CL_INVALID_VALUE,
          "param_value_size is {}, which is no whole number of pointers", size);
  const auto pointers =
      TRY(core::host_array(static_cast<const void* const*>(value), size / sizeof(void*),
                           CL_INVALID_VALUE, "param_value"));
  std::vector<Ref<core::Object>> allocations;
  for (size_t i = 0; i < pointers.size(); ++i) {
    if (!pointers[i]) continue;
    allocations.emplace_back(
        &TRY(lookup_svm(kernel.context(), pointers[i], 0, CL_INVALID_VALUE, {"param_value", i})));
  }
  kernel.indirect_memory = std::move(allocations);
  return {};
}

}  // namespace

Result<> set_kernel_arg(cl_kernel handle, cl_uint index, size_t size, const void* value) {
  Kernel& kernel = TRY(lookup<Kernel>(handle));
  const Parameter& parameter = TRY(kernel.parameter(index));
  kernel.arguments[index] = TRY(
      bind_argument({kernel, parameter, Role::kernel_argument(kernel.name(), index), size, value}));
  return {};
}

Result<> set_kernel_arg_svm_pointer(cl_kernel handle, cl_uint index, const void* pointer) {
  Kernel& kernel = TRY(lookup<Kernel>(handle));
  TRY(require_svm_support(kernel.context()));
  const ParameterKind kind = TRY(kernel.parameter(index)).kind;
  const Role role = Role::kernel_argument(kernel.name(), index);
  REQUIRE(kind == ParameterKind::global_pointer || kind == ParameterKind::constant_pointer,
          CL_INVALID_ARG_VALUE, "{} is no __global or __constant pointer", role.text());
  if (!pointer) {
    kernel.arguments[index] = bind_null_pointer();
    return {};
  }
  core::Allocation& svm = TRY(lookup_svm(kernel.context(), pointer, 0, CL_INVALID_ARG_VALUE, role));
  kernel.arguments[index] = Bound{{.bytes = bytes_of(pointer),
                                   .is_memory = true,
                                   .memory = svm.place_of(pointer),
                                   .memory_size = svm.size() - svm.offset_of(pointer),
                                   .may_write = kind == ParameterKind::global_pointer},
                                  &svm};
  return {};
}

Result<> set_kernel_exec_info(cl_kernel handle, cl_kernel_exec_info name, size_t size,
                              const void* value) {
  Kernel& kernel = TRY(lookup<Kernel>(handle));
  TRY(require_svm_support(kernel.context()));
  if (name == CL_KERNEL_EXEC_INFO_SVM_PTRS) return set_indirect_memory(kernel, size, value);
  REQUIRE(name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, CL_INVALID_VALUE,
          "param_name is {:#x}", name);
  REQUIRE(size == sizeof(cl_bool), CL_INVALID_VALUE,
          "param_value_size is {}, not that of a cl_bool", size);
  const cl_bool wanted = TRY(
      core::host_array(static_cast<const cl_bool*>(value), 1, CL_INVALID_VALUE, "param_value"))[0];
  REQUIRE(wanted == CL_FALSE, CL_INVALID_OPERATION, "the device has no fine-grained system SVM");
  return {};
}

}  // namespace gpumock::opencl
