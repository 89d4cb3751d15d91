#include "layer/cuda/kernels.hpp"

#include <unordered_map>

#include "core/order/host_buffers.hpp"
#include "core/os/guarded_access.hpp"
#include "core/support/immortal.hpp"
#include "core/support/text.hpp"
#include "layer/cuda/allocations.hpp"

namespace gpumock::layer::cuda {
namespace {

struct KernelLayouts : std::unordered_map<const void*, std::shared_ptr<const KernelLayout>> {};
// Those of the functions that the program has looked up itself.
struct ModulesOfFunctions : std::unordered_map<const void*, Ref<Object>> {};

template <typename Handle>
bool read_layout(KernelLayout& layout, Handle handle, CUresult (*get_name)(const char**, Handle),
                 CUresult (*get_parameter)(Handle, size_t, size_t*, size_t*)) {
  const char* name = nullptr;
  if (ask_at(get_name, &name, handle) != CUDA_SUCCESS || !name) return false;
  const std::string readable = core::source_name_of(name);
  layout.name = core::Name(readable.empty() ? name : readable);
  layout.is_known = get_parameter != nullptr;
  for (KernelLayout::Parameter next{}; ask_at(get_parameter, handle, layout.parameters.size(),
                                              &next.offset, &next.size) == CUDA_SUCCESS;)
    layout.parameters.push_back(next);
  return true;
}

Result<> launch(Call& call, CUfunction function, CUstream stream, void** list, void** extra) {
  const auto& modules = core::immortal<ModulesOfFunctions>();
  if (const auto module = modules.find(function); module != modules.end())
    TRY(core::require_live(*module->second, CUDA_ERROR_INVALID_HANDLE, "the function's module"));
  const auto kernel = layout_of(function);
  Submission submission(call, stream);
  Command command{.action = "kernel", .kernel = kernel->name};
  command.may_tell_host = !kernel->is_known && has_host_visible_memory();
  std::vector<ArgumentWord> stale;
  for_each_word(*kernel, list, extra, [&](const ArgumentWord& word) {
    Memory* memory =
        word.is_whole || may_be_host_visible(word.value) ? Memory::around(word.value) : nullptr;
    if (!memory) return;
    if (memory->is_live()) {
      // Any other free waits for the kernel.
      if (word.is_whole && is_a(*memory, memory_kinds.pool)) command.also_uses.emplace_back(memory);
      command.may_tell_host = give_to_kernel(*memory) || command.may_tell_host;
    } else if (word.is_whole) {
      stale.push_back(word);
    }
  });
  for (const ArgumentWord& word : stale) {
    // It may also be the end of the allocation before.
    const Memory* before = Memory::around(static_cast<const char*>(word.value) - 1);
    const Ref<Memory> memory = before && before->is_live() ? nullptr : memory_at(word.value);
    if (!memory || memory->is_live()) continue;
    // The kernel may never follow it.
    core::report_stale_use(
        *memory,
        Role::kernel_argument(kernel->name.text().c_str(), word.index).text() + " points into",
        core::Severity::warning);
  }
  TRY(submission.forward(std::move(command)));
  return {};
}

Result<> launch_cooperative(Call& call, CUfunction function, unsigned /*grid_x*/,
                            unsigned /*grid_y*/, unsigned /*grid_z*/, unsigned /*block_x*/,
                            unsigned /*block_y*/, unsigned /*block_z*/, unsigned /*shared*/,
                            CUstream stream, void** list) {
  return launch(call, function, stream, list, nullptr);
}

Result<> launch_kernel(Call& call, CUfunction function, unsigned /*grid_x*/, unsigned /*grid_y*/,
                       unsigned /*grid_z*/, unsigned /*block_x*/, unsigned /*block_y*/,
                       unsigned /*block_z*/, unsigned /*shared*/, CUstream stream, void** list,
                       void** extra) {
  return launch(call, function, stream, list, extra);
}

Result<> launch_with_attributes(Call& call, const CUlaunchConfig* config, CUfunction function,
                                void** list, void** extra) {
  if (!config) return call.forward();
  TRY(call.take(config->hStream));
  for (const CUlaunchAttribute& attribute :
       std::span(config->attrs, config->attrs ? config->numAttrs : 0)) {
    const bool has_event = attribute.id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT ||
                           attribute.id == CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT;
    auto* event =
        has_event ? find_live<Event>(attribute.value.programmaticEvent.event, event_type) : nullptr;
    if (event) event->is_foreign = true;
  }
  return launch(call, function, config->hStream, list, extra);
}

// Their arguments were set one by one.
Result<> launch_stepwise(Call& call) { return Submission(call, nullptr).forward_opaque(); }

Result<> get_function(Call& call, CUfunction* output, CUmodule handle) {
  TRY(call.forward());
  Object* module = find_live(handle, module_type);
  if (module && !module->is_driver_owned()) core::immortal<ModulesOfFunctions>()[*output] = module;
  return {};
}

Result<> get_kernel(Call& call, CUkernel* output) {
  TRY(call.forward());
  forget_kernel(*output);
  return {};
}

Result<> enumerate_kernels(Call& call) {
  core::immortal<ModulesOfFunctions>().clear();
  return call.forward();
}

[[gnu::constructor]] void observe_kernels() {
  OBSERVE(cuLaunchKernel, launch_kernel);
  OBSERVE(cuLaunchKernelEx, launch_with_attributes);
  OBSERVE(cuLaunchCooperativeKernel, launch_cooperative);
  OBSERVE(cuLaunch, launch_stepwise);
  OBSERVE(cuLaunchGrid, launch_stepwise);
  OBSERVE(cuLaunchGridAsync, launch_stepwise);
  OBSERVE(cuModuleGetFunction, get_function);
  OBSERVE(cuLibraryGetKernel, get_kernel);
  OBSERVE(cuModuleEnumerateFunctions, enumerate_kernels);
  OBSERVE(cuLibraryEnumerateKernels, enumerate_kernels);
}

}  // namespace

std::shared_ptr<const KernelLayout> layout_of(CUfunction function) {
  auto& layouts = core::immortal<KernelLayouts>();
  if (const auto found = layouts.find(function); found != layouts.end()) return found->second;
  auto layout = std::make_shared<KernelLayout>();
  if (core::is_readable(function, 1) &&
      (read_layout(*layout, function, DRIVERS(cuFuncGetName), DRIVERS(cuFuncGetParamInfo)) ||
       read_layout(*layout, reinterpret_cast<CUkernel>(function), DRIVERS(cuKernelGetName),
                   DRIVERS(cuKernelGetParamInfo))))
    layouts[function] = layout;
  return layout;
}

void forget_kernel(const void* handle) {
  if (core::immortal<ModulesOfFunctions>().erase(handle) != 0)
    core::immortal<KernelLayouts>().erase(handle);
}

void forget_kernel_layouts() { core::immortal<KernelLayouts>().clear(); }

bool give_to_kernel(Memory& memory) {
  if (memory.location() == Location::device) return false;
  if (!std::exchange(memory.was_given_to_kernel, true))
    core::host_buffers().begin_write(memory.address(), memory.size());
  return true;
}

}  // namespace gpumock::layer::cuda
