#include "mock_opencl/compiler/compiler.hpp"

#include "core/sim/launches.hpp"
#include "core/support/text.hpp"
#include "engine/front_ends.hpp"
#include "engine/serialization.hpp"
#include "mock_opencl/compiler/command_line.hpp"
#include "mock_opencl/compiler/options.hpp"
#include "mock_opencl/compiler/text.hpp"

namespace gpumock::opencl::compiler {
namespace {

Outcome refusal(Verdict verdict, std::string_view reason) {
  return {verdict, concat("error: ", reason, "\n")};
}

// Without -cl-std, a program gets the device's highest OpenCL C 1.x.
unsigned default_language_version(const Target& target) {
  unsigned highest = 0;
  for (const unsigned version : target.language_versions) {
    if (version < 200) highest = std::max(highest, version);
  }
  return highest != 0 ? highest : 120;
}

// Real drivers take a version that they do not list, if they list a later one: OpenCL 3.0 devices
// leave out 2.0, which the C++ bindings ask for by default. A version that is too new is a valid
// option with which the program fails to compile.
std::optional<Outcome> refuse_compile_options(const Options& options, const Target& target) {
  if (!options.error.empty()) return refusal(Verdict::invalid_options, options.error);
  unsigned newest = 0;
  for (const unsigned version : target.language_versions) newest = std::max(newest, version);
  if (options.language_version <= newest) return std::nullopt;
  return refusal(Verdict::failure, concat("the device does not support -cl-std=CL",
                                          language_version_name(options.language_version),
                                          "; its newest is CL", language_version_name(newest)));
}

// Some versions of the language have pipes and queues whether the device does or not.
Outcome outcome_of(engine::Built built, ModuleKind kind = ModuleKind::object) {
  if (!built.module) return {Verdict::failure, std::move(built.log)};
  for (const KernelSignature& kernel : built.module->kernels) {
    for (const Parameter& parameter : kernel.parameters) {
      if (parameter.kind != ParameterKind::pipe && parameter.kind != ParameterKind::device_queue)
        continue;
      return refusal(Verdict::failure,
                     concat("kernel \"", kernel.name,
                            "\" takes a pipe or a queue, which the device does not support"));
    }
  }
  return {Verdict::success, std::move(built.log), {std::move(*built.module), kind}};
}

// As on a real driver, a binary is a cache that only the same format can read. serialization.cpp
// says when this must change.
std::string magic_of(ModuleKind kind) {
  constexpr const char* names[] = {"object", "library", "executable"};
  return concat("gpumock OpenCL 4 ", names[static_cast<int>(kind)]);
}

}  // namespace

Outcome compile(const CompileRequest& request) {
  Options options = parse_options(request.options, Step::compile);
  if (auto refused = refuse_compile_options(options, request.target)) return *refused;
  if (options.language_version == 0)
    options.language_version = default_language_version(request.target);

  const std::string conflict = feature_conflict(request.target, options.language_version);
  if (!conflict.empty()) return refusal(Verdict::failure, conflict);

  engine::OpenClSource source{request.source,
                              {extension_prelude(request.target)},
                              clang_arguments(options, request.target)};
  source.headers.insert(source.headers.end(), request.headers.begin(), request.headers.end());
  return outcome_of(engine::compile_opencl_c(source, request.cache));
}

Outcome compile_il(std::span<const std::byte> il,
                   std::span<const device_code::spirv::Specialization> values,
                   std::string_view options, const engine::Cache& cache) {
  const Options parsed = parse_options(options, Step::compile);
  if (!parsed.error.empty()) return refusal(Verdict::invalid_options, parsed.error);
  return outcome_of(engine::translate_spirv(il, values, cache));
}

Outcome reuse_binary(const Module& binary, std::string_view options, const Target& target) {
  if (auto refused = refuse_compile_options(parse_options(options, Step::compile), target))
    return *refused;
  return {Verdict::success, {}, binary};
}

Outcome link(std::span<const std::shared_ptr<const Module>> inputs, std::string_view options,
             const engine::Cache& cache) {
  const Options parsed = parse_options(options, Step::link);
  if (!parsed.error.empty()) return refusal(Verdict::invalid_options, parsed.error);
  std::vector<const engine::Module*> modules;
  for (const auto& input : inputs) modules.push_back(input.get());
  Outcome linked = outcome_of(engine::link(modules, cache), ModuleKind::library);
  return parsed.create_library ? linked : link_alone(std::move(linked));
}

Outcome link_alone(Outcome compiled) {
  if (compiled.verdict != Verdict::success) return compiled;
  for (const std::string& symbol : compiled.module.imports)
    compiled.log +=
        concat("error: '", core::demangled(symbol.c_str()), "' is used but never defined\n");
  if (!compiled.module.imports.empty()) return {Verdict::failure, std::move(compiled.log)};
  compiled.module.kind = ModuleKind::executable;
  for (const KernelSignature& kernel : compiled.module.kernels) core::note_kernel(kernel.name);
  return compiled;
}

std::vector<std::byte> to_binary(const Module& module) {
  return engine::to_bytes<engine::Module>(magic_of(module.kind), module);
}

std::optional<Module> from_binary(std::span<const std::byte> binary) {
  for (const ModuleKind kind : {ModuleKind::executable, ModuleKind::object, ModuleKind::library}) {
    if (auto module = engine::from_bytes<engine::Module>(magic_of(kind), binary))
      return Module{std::move(*module), kind};
  }
  return std::nullopt;
}

}  // namespace gpumock::opencl::compiler
