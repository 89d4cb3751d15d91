#include "engine/front_ends.hpp"

#include <fmt/core.h>

#include "core/support/text.hpp"
#include "device_code/bytes.hpp"
#include "device_code/cuda/ptx/program.hpp"
#include "engine/plugins.hpp"
#include "engine/translator.hpp"

namespace gpumock::engine {
namespace {

constexpr std::string_view error_prefix = "error: ";

// With their lengths, so that no two lists give the same text.
void append_counted(std::string& text, std::string_view part) {
  text += fmt::format("{}:{}", part.size(), part);
}

// `build` returns whether its result may be kept.
Built cached(const std::string& key, const Cache& cache, const std::function<bool(Built&)>& build) {
  if (auto found = cache.find<Built>(key)) return std::move(*found);
  Built built;
  bool may_keep = false;
  const std::string problem = run_compiler([&] { may_keep = build(built); });
  if (!problem.empty()) return {.log = fmt::format("{}{}\n", error_prefix, problem)};
  if (may_keep && built.module) cache.keep(key, built);
  return built;
}

Built with_reason(Built built) {
  if (built.log.starts_with(error_prefix))
    built.log = built.log.substr(error_prefix.size(), built.log.size() - error_prefix.size() - 1);
  return built;
}

}  // namespace

Built compile_opencl_c(const OpenClSource& source, const Cache& cache) {
  std::string arguments;
  std::string headers;
  for (const std::string& argument : source.arguments) append_counted(arguments, argument);
  for (const SourceFile& header : source.headers) {
    append_counted(headers, header.name);
    append_counted(headers, header.text);
  }
  return cached(cache_key({"OpenCL C", source.text, arguments, headers}), cache, [&](Built& built) {
    const ClangOutput output = clang_plugin().compile(source);
    if (!output.bitcode.empty())
      built = llvm_plugin().link(std::array<std::string_view, 1>{output.bitcode}, {});
    built.log.insert(0, output.log);
    return output.is_repeatable;
  });
}

Built translate_spirv(std::span<const std::byte> bytes,
                      std::span<const device_code::spirv::Specialization> values,
                      const Cache& cache) {
  std::string constants;
  for (const auto& [id, bits] : values) constants += fmt::format("{}={} ", id, bits);
  return cached(
      cache_key({"SPIR-V", device_code::as_text(bytes), constants}), cache, [&](Built& built) {
        const device_code::spirv::PlainModule plain = device_code::spirv::make_plain(bytes, values);
        const Translation translation =
            plain.problem.empty() ? run_translator(plain)
                                  : Translation{.problem = "invalid SPIR-V: " + plain.problem};
        built = translation.problem.empty()
                    ? llvm_plugin().link(std::array<std::string_view, 1>{translation.bitcode},
                                         plain.lines)
                    : Built{.log = "error: " + translation.problem + '\n'};
        return true;
      });
}

Built translate_ptx(std::vector<device_code::cuda::ptx::Definition> definitions,
                    const Cache& cache) {
  namespace ptx = device_code::cuda::ptx;
  Built result =
      cached(cache_key({"PTX", ptx::fingerprint_of(definitions)}), cache, [&](Built& built) {
        try {
          for (ptx::Definition& definition : definitions) {
            const auto& symbol = *definition.symbol;
            const bool is_needed = symbol.kind == device_code::cuda::SymbolKind::function ||
                                   &definition == definitions.data();
            if (is_needed && !symbol.text.empty())
              definition.function = ptx::parse_function(symbol);
          }
          built = llvm_plugin().translate(definitions);
        } catch (const device_code::Refusal& refusal) {
          built.log = "gpumock cannot read " + refusal.reason;
        }
        return true;
      });
  return with_reason(std::move(result));
}

Built translate_amdgpu(std::span<const std::string> parts, const Cache& cache) {
  const std::vector<std::string_view> bitcodes(parts.begin(), parts.end());
  std::string keys;
  for (const std::string_view bitcode : bitcodes) keys += cache_key({bitcode});
  return with_reason(cached(cache_key({"AMDGPU", keys}), cache, [&](Built& built) {
    built = llvm_plugin().translate_amdgpu(bitcodes);
    return true;
  }));
}

Built translate_amdgpu_spirv(std::span<const std::byte> bytes, const Cache& cache) {
  const Built plain = translate_spirv(bytes, {}, cache);
  return plain.module ? translate_amdgpu({&plain.module->bitcode, 1}, cache) : with_reason(plain);
}

ClangOutput compile_hip(const ClangSource& source) {
  ClangOutput output;
  const std::string problem = run_compiler([&] { output = clang_plugin().compile_hip(source); });
  return problem.empty() ? output
                         : ClangOutput{.log = fmt::format("{}{}\n", error_prefix, problem)};
}

Built link(std::span<const Module* const> inputs, const Cache& cache) {
  if (inputs.size() == 1) return {*inputs.front()};
  const std::vector<const device_code::ModuleInterface*> interfaces(inputs.begin(), inputs.end());
  if (std::string errors = device_code::link_statically(interfaces).errors; !errors.empty())
    return {.log = std::move(errors)};
  std::vector<std::string_view> bitcodes;
  std::string keys;
  for (const Module* input : inputs) keys += cache_key({bitcodes.emplace_back(input->bitcode)});
  return cached(cache_key({"link", keys}), cache, [&](Built& built) {
    built = llvm_plugin().link(bitcodes, {});
    return true;
  });
}

}  // namespace gpumock::engine
