#include "mock_level_zero/objects/module.hpp"

#include <cstring>
#include <deque>

#include "core/os/lock.hpp"
#include "core/sim/launches.hpp"
#include "core/support/text.hpp"
#include "engine/front_ends.hpp"
#include "engine/serialization.hpp"
#include "mock_level_zero/abi/entry_points.hpp"
#include "mock_level_zero/api/context.hpp"
#include "mock_level_zero/objects/build_log.hpp"

namespace gpumock::level_zero {
namespace {

// As on a real driver, a native binary is a cache that only the same format can read.
// serialization.cpp says when this must change.
constexpr std::string_view native_magic = "gpumock Level Zero 3";

using Constants = std::vector<device_code::spirv::Specialization>;

// Only the module knows how many bytes each value has.
Result<Constants> read_constants(std::span<const std::byte> spirv,
                                 const ze_module_constants_t* pointer) {
  Constants read;
  if (!pointer) return read;
  const auto& constants = TRY(given(pointer, "pConstants"));
  const auto ids = TRY(given_array(constants.pConstantIds, constants.numConstants, "pConstantIds"));
  const auto values = TRY(given_array(constants.pConstantValues, ids.size(), "pConstantValues"));
  if (ids.empty()) return read;
  const auto module = core::without_lock([&] { return device_code::spirv::read_header(spirv); });
  for (size_t i = 0; module && i < ids.size(); ++i) {
    const auto& declared = module->specialization_constants;
    const auto found =
        std::ranges::find(declared, ids[i], &device_code::spirv::SpecializationConstant::id);
    if (found == declared.end()) continue;
    uint64_t bits = 0;
    const size_t size = std::min(found->size, sizeof bits);
    TRY(given_array(static_cast<const std::byte*>(values[i]), size, {"pConstantValues", i}));
    std::memcpy(&bits, values[i], size);
    read.push_back({ids[i], bits});
  }
  return read;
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

engine::Built link_parts(const std::deque<engine::Built>& parts, const engine::Cache& cache) {
  std::vector<const engine::Module*> modules;
  for (const engine::Built& part : parts) {
    if (!part.module) return part;
    modules.push_back(&*part.module);
    for (const auto& kernel : part.module->kernels) core::note_kernel(kernel.name);
  }
  return engine::link(modules, cache);
}

auto find_exporter(const std::vector<Ref<Module>>& modules, const std::string& name) {
  return std::ranges::find_if(modules, [&](const Ref<Module>& one) {
    return std::ranges::count(one->code->exports, name) != 0 ||
           std::ranges::count(one->code->weak_exports, name) != 0;
  });
}

Result<std::vector<Ref<Module>>> lookup_modules(uint32_t count, ze_module_handle_t* handles) {
  REQUIRE(handles, ZE_RESULT_ERROR_INVALID_NULL_POINTER, "phModules is null");
  std::vector<Ref<Module>> modules;
  for (ze_module_handle_t handle : TRY(given_array(handles, count, "phModules"))) {
    Module& module = TRY(lookup<Module>(handle, {"phModules", modules.size()}));
    modules.emplace_back(&module);
    check_same_context(module, module.context, *modules.front(), modules.front()->context);
  }
  return modules;
}

// The module, and those of `all` that it needs directly or through them. Adds an error for each
// import that none exports.
std::vector<Ref<Module>> needed_by(Module& module, const std::vector<Ref<Module>>& all,
                                   std::string& errors) {
  std::vector<Ref<Module>> needed{&module};
  for (size_t next = 0; next < needed.size(); ++next) {
    for (const std::string& name : needed[next]->code->imports) {
      const auto exporter = find_exporter(all, name);
      if (exporter == all.end()) {
        if (next == 0) errors += fmt::format("error: no module exports \"{}\"\n", name);
      } else if (std::ranges::count(needed, exporter->get(), &Ref<Module>::get) == 0) {
        needed.push_back(*exporter);
      }
    }
  }
  return needed;
}

// The first, to the others. Returns the errors, and releases the lock meanwhile.
std::string link_dynamically(const std::vector<Ref<Module>>& modules) {
  std::vector<const engine::Module*> inputs;
  std::vector<std::weak_ptr<engine::LoadedModule>> exporters;
  for (const Ref<Module>& module : modules) {
    inputs.push_back(module->code.get());
    if (module.get() != modules.front().get()) exporters.push_back(module->loaded);
  }
  engine::Built linked = core::without_lock(
      [&, cache = engine::Cache::chosen()] { return engine::link(inputs, cache); });
  if (!linked.module) return linked.log;
  Module& importer = *modules.front();
  if (importer.loaded)
    importer.loaded->link_with(std::make_shared<engine::Module>(std::move(*linked.module)),
                               std::move(exporters));
  importer.unresolved.clear();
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
  const engine::Cache cache = engine::Cache::chosen();
  std::deque<engine::Built> parts;
  for (const Input& input : TRY(read_inputs(desc))) {
    if (desc.format == ZE_MODULE_FORMAT_IL_SPIRV) {
      const Constants constants = TRY(read_constants(input.bytes, input.constants));
      parts.push_back(core::without_lock(
          [&] { return engine::translate_spirv(input.bytes, constants, cache); }));
    } else if (auto native = core::without_lock(
                   [&] { return engine::from_bytes<engine::Module>(native_magic, input.bytes); })) {
      parts.push_back({std::move(native)});
    } else {
      return conclude_build(
          log, "error: gpumock reads only native binaries that this release of it wrote\n",
          ZE_RESULT_ERROR_INVALID_NATIVE_BINARY);
    }
  }
  engine::Built built =
      core::without_lock([&] { return link_parts(std::exchange(parts, {}), cache); });
  TRY(require_undestroyed(*context, Context::role));
  TRY(conclude_build(log, built.log, ZE_RESULT_ERROR_MODULE_BUILD_FAILURE));
  module = handle_of(create<Module>(
      *context, device, std::make_shared<engine::Module>(std::move(built.module).value())));
  return {};
}

Result<> module_destroy(ze_module_handle_t handle) { return destroy<Module>(handle); }

Result<> module_dynamic_link(uint32_t count, ze_module_handle_t* handles,
                             ze_module_build_log_handle_t* log) {
  const auto modules = TRY(lookup_modules(count, handles));
  std::string errors;
  std::vector<std::vector<Ref<Module>>> links;
  for (const Ref<Module>& module : modules) {
    if (!module->unresolved.empty()) links.push_back(needed_by(*module, modules, errors));
  }
  for (const auto& link : links) {
    if (errors.empty()) errors = link_dynamically(link);
  }
  return conclude_build(log, errors, ZE_RESULT_ERROR_MODULE_LINK_FAILURE);
}

Result<> module_inspect_linkage(ze_linkage_inspection_ext_desc_t* desc, uint32_t count,
                                ze_module_handle_t* handles, ze_module_build_log_handle_t* output) {
  const uint32_t wanted = TRY(given(desc, "pInspectDesc")).flags;
  TRY(require_at_most("pInspectDesc->flags", wanted, 0x7));
  auto& log = TRY(given(output, "phLog"));
  const auto modules = TRY(lookup_modules(count, handles));
  std::string text;
  for (const Ref<Module>& module : modules) {
    const auto list = [&](uint32_t flag, const char* what, const std::string& name) {
      if ((wanted & flag) == 0) return;
      text += fmt::format("Module <{}>:  {} Symbol <{}>\n", module->address(), what, name);
    };
    for (const std::string& name : module->code->imports) {
      if (module->unresolved.empty() || find_exporter(modules, name) != modules.end()) {
        list(ZE_LINKAGE_INSPECTION_EXT_FLAG_IMPORTS, "Imported", name);
      } else {
        list(ZE_LINKAGE_INSPECTION_EXT_FLAG_UNRESOLVABLE_IMPORTS, "Unresolved Imported", name);
      }
    }
    for (const auto* names : {&module->code->exports, &module->code->weak_exports}) {
      for (const std::string& name : *names)
        list(ZE_LINKAGE_INSPECTION_EXT_FLAG_EXPORTS, "Exported", name);
    }
  }
  log = handle_of(create<BuildLog>(std::move(text)));
  return {};
}

Result<> module_get_device_handle(Module& module, ze_device_handle_t* output) {
  return give(output, handle_of(module.device));
}

Result<> module_get_native_binary(Module& module, size_t* size, uint8_t* output) {
  const auto binary =
      core::without_lock([code = module.code] { return engine::to_bytes(native_magic, *code); });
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
  const auto* variable = device_code::find_by_name(module.code->variables, wanted);
  if (!variable) return Failure{ZE_RESULT_ERROR_INVALID_GLOBAL_NAME};
  const core::Allocation& memory = TRY(module.loaded->variable(*variable));
  TRY(give_if_asked(size, memory.size()));
  return give_if_asked(pointer, const_cast<void*>(memory.address()));
}

Result<> module_get_kernel_names(Module& module, uint32_t* count, const char** output) {
  const auto& kernels = module.code->kernels;
  const auto names = TRY(items_to_fill(count, output, kernels.size()));
  for (size_t i = 0; i < names.size(); ++i) names[i] = kernels[i].name.c_str();
  return {};
}

Result<> module_get_properties(Module& module, ze_module_properties_t* output) {
  TRY(given(output, "pModuleProperties")).flags =
      module.code->imports.empty() ? 0 : ZE_MODULE_PROPERTY_FLAG_IMPORTS;
  return {};
}

Result<> build_log_destroy(ze_module_build_log_handle_t handle) {
  return destroy<BuildLog>(handle);
}

Result<> build_log_get_string(BuildLog& log, size_t* size, char* output) {
  const size_t room = TRY(given(size, "pSize"));
  REQUIRE(!output || room > log.text.size(), ZE_RESULT_ERROR_INVALID_SIZE,
          "*pSize is {}, but the log needs {} bytes", room, log.text.size() + 1);
  return give_text(size, output, log.text);
}

}  // namespace gpumock::level_zero
