// hiprtc. What it makes is a bundle of LLVM bitcode, which the engine runs and a real device
// cannot.
#include "mock_hip/objects/rtc.hpp"

#include "core/os/lock.hpp"
#include "core/support/text.hpp"
#include "device_code/amdgpu/bundle.hpp"
#include "engine/front_ends.hpp"
#include "mock_hip/abi/entry_points.hpp"
#include "mock_hip/api/errors.hpp"
#include "mock_hip/objects/code.hpp"
#include "mock_hip/profile.hpp"

namespace gpumock::hip {
namespace {

constexpr core::Code bad_input = HIPRTC_ERROR_INVALID_INPUT;
constexpr const char* expression_prefix = "__gpumock_name_expression_";
constexpr const char* prelude_name = "hiprtc_runtime.h";

// AMD's library has a copy of these headers inside it.
constexpr const char* prelude = R"(#pragma clang system_header
#include <__clang_hip_runtime_wrapper.h>
#define CHAR_BIT __CHAR_BIT__
#define INT_MAX __INT_MAX__
#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
#undef CHAR_BIT
#undef INT_MAX
)";

// The kinds of input that hiprtcLinkAddData takes, from plain bitcode to a bundle of it.
constexpr int llvm_bitcode_input = 100;
constexpr int bundled_bitcode_input = 101;
constexpr int archive_input = 102;

template <typename T>
Result<> give_rtc(T* output, std::type_identity_t<T> value) {
  TRY(core::host_array(output, 1, bad_input, "the output"))[0] = value;
  return {};
}

Result<> give_bytes(char* output, const std::string& bytes) {
  REQUIRE(output, bad_input, "the output is null");
  std::ranges::copy(bytes,
                    TRY(core::host_array(output, bytes.size(), bad_input, "the output")).begin());
  return {};
}

Result<std::vector<std::string>> given_texts(const char** texts, int count, const char* name) {
  REQUIRE(count >= 0, bad_input, "the number of {} is {}", name, count);
  std::vector<std::string> copies;
  for (const char* text : TRY(core::host_array(texts, count, bad_input, name)))
    copies.push_back(TRY(core::host_string(text, bad_input, name)));
  return copies;
}

// Takes the target out of the options.
std::string take_target(std::vector<std::string>& options) {
  std::string target = profile().target;
  std::erase_if(options, [&](const std::string& option) {
    const bool names_it =
        option.starts_with("--offload-arch=") || option.starts_with("--gpu-architecture=");
    if (names_it) target = option.substr(option.find('=') + 1);
    return names_it || option == "-hip-pch";
  });
  return target;
}

engine::ClangSource source_for(const RtcProgram& program, const std::string& target,
                               const std::vector<std::string>& options) {
  engine::ClangSource source = program.source;
  for (std::size_t index = 0; const auto& [expression, symbol] : program.lowered_names)
    source.text +=
        fmt::format("\n__attribute__((used)) __device__ const void* {}{} = (const void*)({});",
                    expression_prefix, index++, expression);
  source.headers.push_back({prelude_name, prelude});
  source.arguments = {"--offload-arch=" + target,
                      "-O3",
                      "-std=c++17",
                      "-D__HIPCC_RTC__",
                      "-D__HIP_PLATFORM_AMD__",
                      "-idirafter",
                      GPUMOCK_HIP_INCLUDE_DIR,
                      "-include",
                      "hip/hip_version.h",
                      "-include",
                      prelude_name};
  source.arguments.insert(source.arguments.end(), options.begin(), options.end());
  return source;
}

// Why it cannot be loaded; else empty. Releases the lock meanwhile.
std::string link_errors_of(const std::string& bundle, const std::string& target) {
  const engine::Cache cache = engine::Cache::chosen();
  const auto code = core::without_lock(
      [&] { return read_code(std::as_bytes(std::span(bundle)), target, cache); });
  if (code.code != hipSuccess) return "error: " + code.reason + '\n';
  std::string errors;
  for (const std::string& symbol : code.image.program->imports) {
    // AMD's libraries would have these.
    if (!symbol.starts_with("__") && !symbol.starts_with("hip."))
      errors += fmt::format("error: undefined symbol: {}\n", core::demangled(symbol.c_str()));
  }
  return errors;
}

Result<const std::string&> bitcode_of(hiprtcProgram handle) {
  const RtcProgram& program = TRY(lookup<RtcProgram>(handle));
  REQUIRE(!program.bitcode.empty(), HIPRTC_ERROR_INVALID_PROGRAM,
          "{} has not been compiled with -fgpu-rdc", program.describe());
  return program.bitcode;
}

Result<> add_input(hiprtcLinkState handle, int type, device_code::Bytes input) {
  RtcLink& link = TRY(lookup<RtcLink>(handle));
  REQUIRE(type >= llvm_bitcode_input, bad_input, "input_type is {}, which is for NVIDIA's code",
          type);
  if (type >= archive_input)
    return core::unsupported(HIPRTC_ERROR_INTERNAL_ERROR, "an archive of bundled bitcode");
  if (type != bundled_bitcode_input) {
    link.bitcodes += device_code::as_text(input);
    return {};
  }
  const auto loaded = device_code::amdgpu::load(input, profile().target);
  REQUIRE(loaded.code == hipSuccess, HIPRTC_ERROR_PROGRAM_CREATION_FAILURE, "{}", loaded.reason);
  for (const std::string& bitcode : loaded.image.bitcodes) link.bitcodes += bitcode;
  return {};
}

}  // namespace

Result<> rtc_version(int* major, int* minor) {
  TRY(give_rtc(major, 9));
  return give_rtc(minor, 0);
}

Result<const char*> rtc_get_error_string(hiprtcResult code) {
  const auto found = std::ranges::find(rtc_result_codes(), number(code), &core::NamedCode::code);
  return found == rtc_result_codes().end() ? nullptr : found->name.data();
}

Result<> rtc_create_program(hiprtcProgram* handle, const char* text, const char* name, int count,
                            const char** headers, const char** header_names) {
  TRY(core::host_array(handle, 1, HIPRTC_ERROR_INVALID_PROGRAM, "prog"));
  engine::ClangSource source{TRY(core::host_string(text, bad_input, "src"))};
  REQUIRE(!source.text.empty(), bad_input, "src is empty");
  const std::string given_name = name ? TRY(core::host_string(name, bad_input, "name")) : "";
  if (!given_name.empty()) source.name = given_name;
  const std::vector<std::string> texts = TRY(given_texts(headers, count, "headers"));
  for (const std::string& header : TRY(given_texts(header_names, count, "includeNames"))) {
    source.headers.push_back({header, texts[source.headers.size()]});
    REQUIRE(!header.empty() && !source.headers.back().text.empty(), bad_input,
            "a header or its name is empty");
  }
  *handle = handle_of(create<RtcProgram>(std::move(source)));
  return {};
}

Result<> rtc_destroy_program(hiprtcProgram* handle) {
  hiprtcProgram program = TRY(core::host_array(handle, 1, bad_input, "prog"))[0];
  if (program) TRY(lookup_for_destroy<RtcProgram>(program)).release();
  return {};
}

Result<> rtc_add_name_expression(hiprtcProgram handle, const char* text) {
  const std::string expression = TRY(core::host_string(text, bad_input, "name_expression"));
  REQUIRE(!expression.empty(), bad_input, "name_expression is empty");
  TRY(lookup<RtcProgram>(handle)).lowered_names.try_emplace(expression);
  return {};
}

// Programs try one set of options after another, so an error in the source is no finding.
Result<> rtc_compile_program(hiprtcProgram handle, int count, const char** given_options) {
  const Ref<RtcProgram> program = &TRY(lookup<RtcProgram>(handle));
  std::vector<std::string> options = TRY(given_texts(given_options, count, "options"));
  const std::string target = take_target(options);
  const engine::ClangSource source = source_for(*program, target, options);
  engine::ClangOutput output = core::without_lock([&] { return engine::compile_hip(source); });
  const bool is_relocatable = std::ranges::count(options, "-fgpu-rdc") != 0;
  std::string code = is_relocatable ? "" : device_code::amdgpu::make_bundle(output.bitcode, target);
  const std::string link_errors =
      is_relocatable || output.bitcode.empty() ? "" : link_errors_of(code, target);
  program->log += output.log + link_errors;
  if (output.bitcode.empty() || !link_errors.empty()) return Failure{HIPRTC_ERROR_COMPILATION};
  for (std::size_t index = 0; auto& [expression, symbol] : program->lowered_names)
    symbol = output.pointees[fmt::format("{}{}", expression_prefix, index++)];
  program->code = std::move(code);
  if (is_relocatable) program->bitcode = std::move(output.bitcode);
  return {};
}

Result<> rtc_get_lowered_name(hiprtcProgram handle, const char* text, const char** name) {
  const std::string expression = TRY(core::host_string(text, bad_input, "name_expression"));
  const auto& names = TRY(lookup<RtcProgram>(handle)).lowered_names;
  const auto found = names.find(expression);
  REQUIRE(found != names.end() && !found->second.empty(), HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID,
          "\"{}\" was not added before the program was compiled", expression);
  return give_rtc(name, found->second.c_str());
}

// HIP neither counts nor writes a NUL.
Result<> rtc_get_program_log_size(hiprtcProgram handle, size_t* size) {
  return give_rtc(size, TRY(lookup<RtcProgram>(handle)).log.size());
}

Result<> rtc_get_program_log(hiprtcProgram handle, char* log) {
  return give_bytes(log, TRY(lookup<RtcProgram>(handle)).log);
}

Result<> rtc_get_code_size(hiprtcProgram handle, size_t* size) {
  return give_rtc(size, TRY(lookup<RtcProgram>(handle)).code.size());
}

Result<> rtc_get_code(hiprtcProgram handle, char* code) {
  return give_bytes(code, TRY(lookup<RtcProgram>(handle)).code);
}

Result<> rtc_get_bitcode_size(hiprtcProgram handle, size_t* size) {
  return give_rtc(size, TRY(bitcode_of(handle)).size());
}

Result<> rtc_get_bitcode(hiprtcProgram handle, char* bitcode) {
  return give_bytes(bitcode, TRY(bitcode_of(handle)));
}

// The options steer only the making of machine code.
Result<> rtc_link_create(unsigned count, int* options, void** values, hiprtcLinkState* handle) {
  TRY(give_rtc(handle, nullptr));
  REQUIRE(count == 0 || (options && values), bad_input, "the options or their values are null");
  return give_rtc(handle, handle_of(create<RtcLink>()));
}

Result<> rtc_link_add_data(hiprtcLinkState handle, int type, void* image, size_t size,
                           const char* /*name*/, unsigned /*count*/, int* /*options*/,
                           void** /*values*/) {
  REQUIRE(size > 0, bad_input, "image_size is 0");
  return add_input(
      handle, type,
      TRY(core::host_array(static_cast<const std::byte*>(image), size, bad_input, "image")));
}

Result<> rtc_link_add_file(hiprtcLinkState handle, int type, const char* given_path,
                           unsigned /*count*/, int* /*options*/, void** /*values*/) {
  const auto input =
      device_code::read_file(TRY(core::host_string(given_path, bad_input, "file_path")));
  return input ? add_input(handle, type, *input) : Failure{HIPRTC_ERROR_PROGRAM_CREATION_FAILURE};
}

Result<> rtc_link_complete(hiprtcLinkState handle, void** code, size_t* size) {
  const Ref<RtcLink> link = &TRY(lookup<RtcLink>(handle));
  const std::string target = profile().target;
  std::string bundle = device_code::amdgpu::make_bundle(link->bitcodes, target);
  const std::string errors = link_errors_of(bundle, target);
  // HIP has no call that gives this log.
  REQUIRE(errors.empty(), HIPRTC_ERROR_LINKING, "{}", errors.substr(0, errors.find('\n')));
  link->code = std::move(bundle);
  TRY(give_rtc(code, link->code.data()));
  return give_rtc(size, link->code.size());
}

Result<> rtc_link_destroy(hiprtcLinkState handle) {
  TRY(lookup_for_destroy<RtcLink>(handle)).release();
  return {};
}

}  // namespace gpumock::hip
