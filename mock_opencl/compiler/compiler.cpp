#include "mock_opencl/compiler/compiler.hpp"

#include "core/support/text.hpp"
#include "mock_opencl/compiler/build_log.hpp"
#include "mock_opencl/compiler/command_line.hpp"
#include "mock_opencl/compiler/kernels.hpp"
#include "mock_opencl/compiler/options.hpp"
#include "mock_opencl/compiler/symbols.hpp"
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

// For a language that has these types whether the device does or not.
std::optional<Outcome> refuse_pipes_and_queues(const std::vector<KernelSignature>& kernels) {
  for (const KernelSignature& kernel : kernels) {
    for (const Parameter& parameter : kernel.parameters) {
      if (parameter.kind != ParameterKind::pipe && parameter.kind != ParameterKind::device_queue)
        continue;
      return refusal(Verdict::failure,
                     concat("kernel \"", kernel.name,
                            "\" takes a pipe or a queue, which the device does not support"));
    }
  }
  return std::nullopt;
}

Outcome link_as(ModuleKind kind, const std::vector<const device_code::ModuleInterface*>& inputs) {
  auto [linked, log] = device_code::link_statically(inputs);
  if (kind == ModuleKind::executable) {
    for (const std::string& symbol : linked.imports) {
      log += concat("error: '", core::demangled(symbol.c_str()), "' is used but never defined\n");
    }
  }
  if (!log.empty()) return {Verdict::failure, log};
  return {Verdict::success, {}, {std::move(linked), kind}};
}

}  // namespace

Outcome compile(const CompileRequest& request) {
  Options options = parse_options(request.options, Step::compile);
  if (auto refused = refuse_compile_options(options, request.target)) return *refused;
  if (options.language_version == 0)
    options.language_version = default_language_version(request.target);

  const std::string conflict = feature_conflict(request.target, options.language_version);
  if (!conflict.empty()) return refusal(Verdict::failure, conflict);

  const OpenedLibclang opened = open_libclang(request.libclang);
  if (opened.library == nullptr) return refusal(Verdict::failure, opened.problem);

  std::vector<Header> headers = {extension_prelude(request.target)};
  headers.insert(headers.end(), request.headers.begin(), request.headers.end());
  const TranslationUnit unit{*opened.library, clang_arguments(options, request.target),
                             request.source, headers};
  BuildLog log = read_build_log(unit);
  if (log.has_errors) return {Verdict::failure, std::move(log.text)};

  Module module{{.kernels = read_kernels(unit, options)}};
  if (!contains(request.target.language_versions, options.language_version)) {
    if (auto refused = refuse_pipes_and_queues(module.kernels)) return *refused;
  }
  read_symbols(unit, module);
  return {Verdict::success, std::move(log.text), std::move(module)};
}

Outcome compile_il(std::span<const std::byte> il,
                   std::span<const device_code::spirv::Specialization> values,
                   std::string_view options) {
  const Options parsed = parse_options(options, Step::compile);
  if (!parsed.error.empty()) return refusal(Verdict::invalid_options, parsed.error);
  device_code::spirv::Reading reading = device_code::spirv::read(il, values);
  if (!reading.module) return {.log = reading.log};
  if (auto refused = refuse_pipes_and_queues(reading.module->kernels)) return *refused;
  return {Verdict::success, {}, {std::move(*reading.module)}};
}

Outcome reuse_binary(const Module& binary, std::string_view options, const Target& target) {
  if (auto refused = refuse_compile_options(parse_options(options, Step::compile), target))
    return *refused;
  return {Verdict::success, {}, binary};
}

Outcome link(std::span<const std::shared_ptr<const Module>> inputs, std::string_view options) {
  const Options parsed = parse_options(options, Step::link);
  if (!parsed.error.empty()) return refusal(Verdict::invalid_options, parsed.error);
  std::vector<const device_code::ModuleInterface*> modules;
  for (const auto& input : inputs) modules.push_back(input.get());
  return link_as(parsed.create_library ? ModuleKind::library : ModuleKind::executable, modules);
}

Outcome link_alone(Outcome compiled) {
  if (compiled.verdict != Verdict::success) return compiled;
  Outcome linked = link_as(ModuleKind::executable, {&compiled.module});
  linked.log.insert(0, compiled.log);
  return linked;
}

}  // namespace gpumock::opencl::compiler
