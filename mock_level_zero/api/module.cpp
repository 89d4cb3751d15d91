#include "mock_level_zero/objects/module.hpp"

#include <cstring>

#include "core/os/lock.hpp"
#include "core/support/text.hpp"
#include "mock_level_zero/abi/entry_points.hpp"
#include "mock_level_zero/api/context.hpp"
#include "mock_level_zero/objects/build_log.hpp"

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
  return core::host_bytes(bytes, size, ZE_RESULT_ERROR_INVALID_NULL_POINTER, "pInputModule");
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

// Ends a build or a link: gives the application a log if it asked for one, and fails with `code`
// unless `errors` is empty.
Result<> conclude_build(ze_module_build_log_handle_t* log, const std::string& errors,
                        ze_result_t code) {
  if (log) {
    TRY(given(log, "the log"));
    *log = handle_of(create<BuildLog>(errors));
  }
  REQUIRE(errors.empty(), code, "{}", core::trim(errors));
  return {};
}

}  // namespace

Result<> module_create(ze_context_handle_t handle, ze_device_handle_t device_handle,
                       const ze_module_desc_t* desc_pointer, ze_module_handle_t* output,
                       ze_module_build_log_handle_t* log) {
  // Reading and linking release the lock.
  const Ref<Context> context = &TRY(lookup<Context>(handle));
  Device& device = TRY(lookup_device_of(*context, device_handle));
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
  const std::string errors = core::without_lock([&] { return program.link(); });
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

Result<> module_get_native_binary(Module& module, size_t* size, uint8_t* output) {
  const auto binary = write_native_binary(module.program.sources);
  TRY(give(size, binary.size()));
  if (!output) return {};
  // The size is only an output: the specification trusts the buffer to be large enough.
  std::memcpy(TRY(given_array(output, binary.size(), "pModuleNativeBinary")).data(), binary.data(),
              binary.size());
  return {};
}

Result<> module_get_global_pointer(Module& module, const char* name, size_t* size, void** pointer) {
  const std::string wanted =
      TRY(core::host_string(name, ZE_RESULT_ERROR_INVALID_NULL_POINTER, "pGlobalName"));
  const Memory& memory = TRY(module.variable(wanted));
  TRY(give_if_asked(size, memory.size()));
  return give_if_asked(pointer, const_cast<void*>(memory.address()));
}

Result<> module_get_kernel_names(Module& module, uint32_t* count, const char** output) {
  const auto& kernels = module.program.kernels;
  const auto names = TRY(items_to_fill(count, output, kernels.size()));
  for (size_t i = 0; i < names.size(); ++i) names[i] = kernels[i].name.c_str();
  return {};
}

Result<> module_get_properties(Module& module, ze_module_properties_t* output) {
  TRY(given(output, "pModuleProperties")).flags =
      module.program.imports.empty() ? 0 : ZE_MODULE_PROPERTY_FLAG_IMPORTS;
  return {};
}

Result<> build_log_destroy(ze_module_build_log_handle_t handle) {
  return destroy<BuildLog>(handle);
}

Result<> build_log_get_string(BuildLog& log, size_t* size, char* output) {
  return give_text(size, output, log.text);
}

}  // namespace gpumock::level_zero
