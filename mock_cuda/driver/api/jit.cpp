#include "mock_cuda/driver/api/jit.hpp"

#include <dlfcn.h>

#include "core/os/lock.hpp"
#include "core/sim/launches.hpp"
#include "mock_cuda/driver/objects/device.hpp"

namespace gpumock::cuda {
namespace {

namespace image_codes = device_code::codes;
static_assert(image_codes::invalid_value == CUDA_ERROR_INVALID_VALUE &&
              image_codes::out_of_memory == CUDA_ERROR_OUT_OF_MEMORY &&
              image_codes::invalid_image == CUDA_ERROR_INVALID_IMAGE &&
              image_codes::no_binary_for_gpu == CUDA_ERROR_NO_BINARY_FOR_GPU &&
              image_codes::invalid_ptx == CUDA_ERROR_INVALID_PTX &&
              image_codes::jit_compiler_not_found == CUDA_ERROR_JIT_COMPILER_NOT_FOUND &&
              image_codes::unsupported_ptx_version == CUDA_ERROR_UNSUPPORTED_PTX_VERSION &&
              image_codes::invalid_source == CUDA_ERROR_INVALID_SOURCE &&
              image_codes::unknown == CUDA_ERROR_UNKNOWN);

constexpr unsigned oldest_target = 20;
// Newer targets add a flag for their architecture-specific variants above these bits.
constexpr unsigned target_number_mask = 0xffff;

}  // namespace

Result<JitOptions> JitOptions::read(unsigned count, CUjit_option* names, void** values) {
  TRY(given_array(names, count, "options"));
  TRY(given_array(values, count, "optionValues"));
  JitOptions options;
  for (unsigned i = 0; i < count; ++i) {
    const auto value = static_cast<unsigned>(as_device(values[i]));
    switch (number(names[i])) {
      case CU_JIT_MAX_REGISTERS:
        REQUIRE_VALID(value > 0, "CU_JIT_MAX_REGISTERS is 0");
        break;
      case CU_JIT_CACHE_MODE:
        REQUIRE_VALID(value <= CU_JIT_CACHE_OPTION_CA, "CU_JIT_CACHE_MODE is {}", value);
        break;
      case CU_JIT_WALL_TIME:
        options.wall_time_ = &values[i];
        break;
      case CU_JIT_INFO_LOG_BUFFER:
      case CU_JIT_ERROR_LOG_BUFFER:
        (names[i] == CU_JIT_INFO_LOG_BUFFER ? options.info_log_ : options.error_log_).buffer =
            static_cast<char*>(values[i]);
        break;
      case CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES:
      case CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES: {
        Log& log =
            names[i] == CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES ? options.info_log_ : options.error_log_;
        log.size = &values[i];
        log.room = value;
        break;
      }
      case CU_JIT_TARGET:
        options.target_ = value & target_number_mask;
        break;
      case CU_JIT_NEW_SM3X_OPT:
        options.asks_for_new_sm3x_ = true;
        break;
      default:
        // The others steer code generation, of which there is none.
        TRY(require_between("an option", number(names[i]), 0, CU_JIT_NUM_OPTIONS - 1));
    }
  }
  for (const Log& log : {options.info_log_, options.error_log_}) {
    if (log.buffer) TRY(given_array(log.buffer, log.written_bytes(), "a log buffer"));
  }
  return options;
}

Result<> JitOptions::check_for_ptx() const {
  REQUIRE(!asks_for_new_sm3x_, CUDA_ERROR_INVALID_PTX,
          "the compiler no longer has CU_JIT_NEW_SM3X_OPT");
  REQUIRE(!target_ || target_ == architecture(),
          *target_ < oldest_target ? CUDA_ERROR_INVALID_IMAGE : CUDA_ERROR_INVALID_SOURCE,
          "CU_JIT_TARGET is {}, but the device's is {}", *target_, architecture());
  return {};
}

void JitOptions::Log::write(const std::string& text) const {
  if (buffer) buffer[text.copy(buffer, written_bytes() - 1)] = '\0';
  if (size) *size = as_host(std::min(text.size(), room));
}

Result<> JitOptions::conclude(const images::Outcome& outcome) const {
  info_log_.write("");
  error_log_.write(outcome.log);
  // It holds a float, and 0 is all zero bits.
  if (wall_time_) *wall_time_ = nullptr;
  REQUIRE(outcome.code == CUDA_SUCCESS, outcome.code, "{}", outcome.reason);
  return {};
}

images::Target image_target() { return {architecture(), profile().newest_ptx}; }

Result<GivenImage> image_at(const void* image) {
  TRY(core::require_host_range(image, 1, CUDA_ERROR_INVALID_VALUE, "image"));
  return core::without_lock([&] {
    Dl_info holder{};
    return GivenImage{.bytes = images::measure(image, core::is_readable),
                      .path = dladdr(image, &holder) != 0 ? holder.dli_fname : ""};
  });
}

Result<GivenImage> read_image_file(const char* given_path) {
  const std::string path = TRY(core::host_string(given_path, CUDA_ERROR_INVALID_VALUE, "the path"));
  REQUIRE_VALID(!path.empty(), "the path is empty");
  auto file = core::without_lock([&] { return device_code::read_file(path); });
  REQUIRE(file, CUDA_ERROR_FILE_NOT_FOUND, "cannot read {}", path);
  return GivenImage{*file, std::move(*file), path};
}

images::Outcome load_image(GivenImage image) {
  const images::Target target = image_target();
  return core::without_lock([&] {
    images::Outcome outcome = images::load(image.bytes, target, image.linked_from);
    outcome.image.origin = std::exchange(image, {}).path;
    for (const auto& kernel : outcome.image.kernels) core::note_kernel(kernel.name);
    return outcome;
  });
}

}  // namespace gpumock::cuda
