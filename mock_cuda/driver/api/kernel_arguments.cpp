#include "mock_cuda/driver/api/kernel_arguments.hpp"

namespace gpumock::cuda {
namespace {

struct ExtraBuffer {
  const void* bytes = nullptr;
  const size_t* size = nullptr;
};

Result<ExtraBuffer> read_extra(void** extra) {
  ExtraBuffer buffer;
  for (; extra && TRY(given(extra, "extra")) != CU_LAUNCH_PARAM_END; extra += 2) {
    void* value = TRY(given(extra + 1, "extra"));
    if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER) {
      buffer.bytes = value;
    } else {
      REQUIRE_VALID(*extra == CU_LAUNCH_PARAM_BUFFER_SIZE, "extra has the unknown key {}", *extra);
      buffer.size = static_cast<const size_t*>(value);
    }
  }
  return buffer;
}

}  // namespace

Result<ArgumentsPointer> pack_arguments(const Function& function, void** parameters, void** extra,
                                        CUresult too_long) {
  const device_code::KernelSignature& kernel = function.signature();
  const auto packed = std::make_shared<cuda_hip::PackedArguments>(kernel);
  const ExtraBuffer buffer = TRY(read_extra(extra));
  if (buffer.bytes || buffer.size) {
    REQUIRE_VALID(!parameters, "kernelParams and extra are both given");
    REQUIRE_VALID(buffer.bytes, "extra has a size, but no buffer");
    const size_t size = buffer.size ? TRY(given(buffer.size, "the size in extra")) : 0;
    REQUIRE_VALID(size > 0 || packed->bytes.empty(), "the size in extra is 0");
    REQUIRE(size <= packed->bytes.size(), too_long, "extra has {} bytes, but {} takes {}", size,
            function.describe(), packed->bytes.size());
    std::ranges::copy(
        TRY(given_array(static_cast<const std::byte*>(buffer.bytes), size, "the buffer in extra")),
        packed->bytes.begin());
    return packed;
  }
  TRY(packed->read_list(kernel, parameters));
  return packed;
}

}  // namespace gpumock::cuda
