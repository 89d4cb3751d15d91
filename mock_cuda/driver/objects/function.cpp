#include "mock_cuda/driver/objects/function.hpp"

#include "core/ledger/handles.hpp"
#include "core/support/text.hpp"
#include "mock_cuda/driver/objects/library.hpp"
#include "mock_cuda/driver/objects/occupancy.hpp"

namespace gpumock::cuda {
namespace {

// PTX has no count until it is compiled. This is the most that never limits occupancy.
constexpr int assumed_registers = 32;

}  // namespace

Code::Code(const core::Kind& kind, ImagePointer image, size_t index)
    : Object(kind),
      image_(std::move(image)),
      index_(index),
      source_name_(core::source_name_of(signature().name)) {
  make_driver_owned();
  set_name(source_name_.empty() ? signature().name : source_name_);
}

Result<int> Code::attribute(int which, const FunctionSettings& settings) const {
  if (const auto set = settings.find(which); set != settings.end()) return set->second;
  const device_code::KernelSignature& kernel = signature();
  const int shared = static_cast<int>(kernel.shared_bytes);
  const int registers =
      kernel.registers != 0 ? static_cast<int>(kernel.registers) : assumed_registers;
  switch (which) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: {
      const int bound = static_cast<int>(std::min<size_t>(kernel.max_group_size, INT32_MAX));
      const int most =
          std::min(limit(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
                   warps_that_registers_allow(registers) * limit(CU_DEVICE_ATTRIBUTE_WARP_SIZE));
      return bound != 0 ? std::min(bound, most) : most;
    }
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES:
      return shared;
    case CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES:
      return static_cast<int>(image_->constant_bytes);
    case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES:
      return static_cast<int>(kernel.private_bytes);
    case CU_FUNC_ATTRIBUTE_NUM_REGS:
      return registers;
    case CU_FUNC_ATTRIBUTE_PTX_VERSION:
      return static_cast<int>(image_->ptx_target);
    case CU_FUNC_ATTRIBUTE_BINARY_VERSION:
      return static_cast<int>(image_->binary_target);
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
      return std::max(limit(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK) - shared, 0);
    case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT:
      return CU_SHAREDMEM_CARVEOUT_DEFAULT;
    case CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET:
      return kernel.needs_cluster ? 1 : 0;
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH:
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT:
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH:
      return static_cast<int>(
          kernel.required_cluster[which - CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH]);
    case CU_FUNC_ATTRIBUTE_CACHE_MODE_CA:
    case CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED:
    case CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE:
      return 0;
    default:
      return reject_value("attrib", which);
  }
}

Result<> Code::set_attribute(int which, int value, FunctionSettings& settings) const {
  switch (which) {
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
      TRY(require_between("value", value, 0,
                          limit(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) -
                              static_cast<int>(signature().shared_bytes)));
      break;
    case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT:
      TRY(require_between("value", value, CU_SHAREDMEM_CARVEOUT_DEFAULT,
                          CU_SHAREDMEM_CARVEOUT_MAX_SHARED));
      break;
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH:
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT:
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH:
      REQUIRE_VALID(signature().required_cluster[0] == 0, "{} was compiled with a cluster size",
                    describe());
      TRY(require_between("value", value, 0, INT32_MAX));
      break;
    case CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED:
      value = value != 0 ? 1 : 0;
      break;
    case CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE:
      TRY(require_between("value", value, 0, CU_CLUSTER_SCHEDULING_POLICY_LOAD_BALANCING));
      break;
    default:
      return reject_value("attrib", which);
  }
  settings[which] = value;
  return {};
}

Function::Function(Module& module, ImagePointer image, size_t index)
    : Code(kind, std::move(image), index), module_(module), context_(&module.context()) {}

FunctionSettings Function::all_settings() const {
  FunctionSettings all = settings;
  if (kernel) all.merge(FunctionSettings(kernel->settings[&context_->device()]));
  return all;
}

Result<Function&> lookup_function_or_kernel(CUfunction handle, Context& context) {
  const core::HandleSlot* slot = core::find_handle(handle);
  if (!slot || slot->identity().kind != &Kernel::kind) return lookup<Function>(handle);
  return function_of(TRY(lookup<Kernel>(reinterpret_cast<CUkernel>(handle))), context);
}

}  // namespace gpumock::cuda
