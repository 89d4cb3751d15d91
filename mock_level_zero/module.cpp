#include "mock_level_zero/module.hpp"

#include <cstring>
#include <deque>

#include "core/ledger/large_input.hpp"
#include "core/order/in_use.hpp"
#include "mock_level_zero/abi/entry_points.hpp"
#include "mock_level_zero/build_log.hpp"

namespace gpumock::level_zero {
namespace {

// Only the module knows how many bytes each value has.
Result<> read_constants(ModuleSource& source, const ze_module_constants_t* pointer) {
  if (!pointer) return {};
  const auto& constants = TRY(given(pointer, "pConstants"));
  const auto ids = TRY(given_array(constants.pConstantIds, constants.numConstants, "pConstantIds"));
  const auto values = TRY(given_array(constants.pConstantValues, ids.size(), "pConstantValues"));
  if (ids.empty()) return {};
  const auto module =
      core::without_lock([&] { return device_code::spirv::read_header(source.spirv); });
  for (size_t i = 0; module && i < ids.size(); ++i) {
    const auto& declared = module->specialization_constants;
    const auto found =
        std::ranges::find(declared, ids[i], &device_code::spirv::SpecializationConstant::id);
    if (found == declared.end()) continue;
    uint64_t bits = 0;
    const size_t size = std::min(found->size, sizeof bits);
    TRY(given_array(static_cast<const std::byte*>(values[i]), size, {"pConstantValues", i}));
    std::memcpy(&bits, values[i], size);
    source.constants.push_back({ids[i], bits});
  }
  return {};
}

Result<std::span<const std::byte>> read_input(const uint8_t* bytes, size_t size) {
  REQUIRE(bytes, ZE_RESULT_ERROR_INVALID_NULL_POINTER, "pInputModule is null");
  REQUIRE(size > 0, ZE_RESULT_ERROR_INVALID_SIZE, "inputSize is 0");
  return core::large_host_range(bytes, size, ZE_RESULT_ERROR_INVALID_NULL_POINTER, "pInputModule");
}

struct Input {
  std::span<const std::byte> bytes;
  const ze_module_constants_t* constants;
};

Result<std::vector<Input>> read_inputs(const ze_module_desc_t& desc) {
  const auto* several = TRY(find_extension<ze_module_program_exp_desc_t>(
      desc.pNext, ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC));
  std::vector<Input> inputs;
  if (!several) {
    const auto bytes = TRY(read_input(desc.pInputModule, desc.inputSize));
    inputs.push_back({bytes, desc.pConstants});
    return inputs;
  }
  REQUIRE(several->count > 0, ZE_RESULT_ERROR_INVALID_SIZE, "the program has no modules");
  TRY(given_array(several->inputSizes, several->count, "inputSizes"));
  TRY(given_array(several->pInputModules, several->count, "pInputModules"));
  if (several->pConstants) TRY(given_array(several->pConstants, several->count, "pConstants"));
  for (size_t i = 0; i < several->count; ++i) {
    const auto bytes = TRY(read_input(several->pInputModules[i], several->inputSizes[i]));
    inputs.push_back({bytes, several->pConstants ? several->pConstants[i] : nullptr});
  }
  return inputs;
}

// Returns the errors.
std::string link_statically(Program& program) {
  std::deque<device_code::spirv::Module> parts;
  std::vector<const device_code::ModuleInterface*> inputs;
  for (const ModuleSource& source : program.sources) {
    device_code::spirv::Reading reading = device_code::spirv::read(source.spirv, source.constants);
    if (!reading.module) return reading.log;
    inputs.push_back(&parts.emplace_back(std::move(*reading.module)));
  }
  device_code::Linked linked = device_code::link_statically(inputs);
  program = {std::move(linked.module), std::move(program.sources)};
  return linked.errors;
}

}  // namespace

Module::Module(Context& its_context, Device& its_device, Program its_program)
    : Object(kind),
      context(its_context),
      device(its_device),
      program(std::move(its_program)),
      unresolved(program.imports.begin(), program.imports.end()) {
  add_parent(context);
}

void Module::on_death() {
  for (const auto& [name, memory] : std::exchange(variables_, {})) {
    core::report_if_in_use(*memory, "destroyed with its module");
    memory->destroy();
  }
}

Result<Memory&> Module::variable(const std::string& name) {
  if (const auto made = variables_.find(name); made != variables_.end()) return *made->second;
  const auto* found = device_code::find_by_name(program.variables, name);
  if (!found) return Failure{ZE_RESULT_ERROR_INVALID_GLOBAL_NAME};
  Memory& memory = TRY(Memory::create(module_variable, found->size, 0, context, &device));
  memory.make_driver_owned();
  memory.set_label(name);
  variables_[name] = &memory;
  if (!found->initial_bytes.empty()) {
    std::ranges::copy(found->initial_bytes, memory.place_of(memory.address()).bytes());
  }
  return memory;
}

Result<> module_create(ze_context_handle_t handle, ze_device_handle_t device_handle,
                       const ze_module_desc_t* desc_pointer, ze_module_handle_t* output,
                       ze_module_build_log_handle_t* log) {
  // Reading and linking release the lock.
  const Ref<Context> context = &TRY(lookup<Context>(handle));
  Device& device = TRY(context->lookup_device(device_handle));
  const auto& desc = TRY(given(desc_pointer, "desc"));
  auto& module = TRY(given(output, "phModule"));
  TRY(require_at_most("desc->format", desc.format, ZE_MODULE_FORMAT_NATIVE));
  Program program;
  for (const Input& input : TRY(read_inputs(desc))) {
    if (desc.format == ZE_MODULE_FORMAT_IL_SPIRV) {
      program.sources.push_back({core::without_lock(
          [&] { return std::vector(input.bytes.begin(), input.bytes.end()); })});
      TRY(read_constants(program.sources.back(), input.constants));
    } else if (auto sources = core::without_lock([&] { return read_native_binary(input.bytes); })) {
      std::ranges::move(*sources, std::back_inserter(program.sources));
    } else {
      return conclude_build(log, "error: gpumock reads only native binaries that it wrote itself\n",
                            ZE_RESULT_ERROR_INVALID_NATIVE_BINARY);
    }
  }
  const std::string errors = core::without_lock([&] { return link_statically(program); });
  TRY(require_undestroyed(*context, Context::role));
  TRY(conclude_build(log, errors, ZE_RESULT_ERROR_MODULE_BUILD_FAILURE));
  module = handle_of(create<Module>(*context, device, std::move(program)));
  return {};
}

Result<> module_destroy(ze_module_handle_t handle) { return destroy<Module>(handle); }

Result<> module_dynamic_link(uint32_t count, ze_module_handle_t* handles,
                             ze_module_build_log_handle_t* log) {
  REQUIRE(handles, ZE_RESULT_ERROR_INVALID_NULL_POINTER, "phModules is null");
  std::vector<Module*> modules;
  std::set<std::string> exports;
  for (ze_module_handle_t handle : TRY(given_array(handles, count, "phModules"))) {
    Module& module = TRY(lookup<Module>(handle, {"phModules", modules.size()}));
    modules.push_back(&module);
    check_same_context(module, module.context, *modules.front(), modules.front()->context);
    exports.insert(module.program.exports.begin(), module.program.exports.end());
    exports.insert(module.program.weak_exports.begin(), module.program.weak_exports.end());
  }
  std::string errors;
  for (const Module* module : modules) {
    for (const std::string& name : module->unresolved) {
      if (!exports.contains(name)) errors += fmt::format("error: no module exports \"{}\"\n", name);
    }
  }
  TRY(conclude_build(log, errors, ZE_RESULT_ERROR_MODULE_LINK_FAILURE));
  for (Module* module : modules) module->unresolved.clear();
  return {};
}

Result<> module_get_native_binary(ze_module_handle_t handle, size_t* size, uint8_t* output) {
  const auto binary = write_native_binary(TRY(lookup<Module>(handle)).program.sources);
  TRY(give(size, binary.size()));
  if (!output) return {};
  // The size is only an output: the specification trusts the buffer to be large enough.
  std::memcpy(TRY(given_array(output, binary.size(), "pModuleNativeBinary")).data(), binary.data(),
              binary.size());
  return {};
}

Result<> module_get_global_pointer(ze_module_handle_t handle, const char* name, size_t* size,
                                   void** pointer) {
  Module& module = TRY(lookup<Module>(handle));
  const std::string wanted =
      TRY(core::host_string(name, ZE_RESULT_ERROR_INVALID_NULL_POINTER, "pGlobalName"));
  const Memory& memory = TRY(module.variable(wanted));
  TRY(give_if_asked(size, memory.size()));
  return give_if_asked(pointer, const_cast<void*>(memory.address()));
}

Result<> module_get_kernel_names(ze_module_handle_t handle, uint32_t* count, const char** output) {
  const auto& kernels = TRY(lookup<Module>(handle)).program.kernels;
  const auto names = TRY(items_to_fill(count, output, kernels.size()));
  for (size_t i = 0; i < names.size(); ++i) names[i] = kernels[i].name.c_str();
  return {};
}

Result<> module_get_properties(ze_module_handle_t handle, ze_module_properties_t* output) {
  const Module& module = TRY(lookup<Module>(handle));
  TRY(given(output, "pModuleProperties")).flags =
      module.program.imports.empty() ? 0 : ZE_MODULE_PROPERTY_FLAG_IMPORTS;
  return {};
}

}  // namespace gpumock::level_zero
