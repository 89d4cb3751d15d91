#include "mock_cuda/kernel_arguments.hpp"

#include "mock_cuda/memory.hpp"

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

// Also for one past the end, as a pair of iterators has it.
Memory* memory_pointed_into(const std::byte* word, CUdeviceptr& address) {
  std::memcpy(&address, word, sizeof address);
  auto* memory = dynamic_cast<Memory*>(core::find_allocation(as_host(address)));
  return memory && address - memory->start() <= memory->size() ? memory : nullptr;
}

void report_stale_argument(const Memory& memory, const core::Launch& launch, const char* verb,
                           core::Severity severity) {
  const Role role =
      Role::kernel_argument(launch.readable_name().c_str(), launch.arguments.size() - 1);
  core::report_stale_use(memory, fmt::format("{} {}", role.text(), verb), severity);
}

// A word of a struct may be padding, or a member that the kernel never reads.
void guess_pointers(core::Launch& launch, const PackedArguments& packed,
                    const images::Parameter& parameter, bool for_graph) {
  constexpr size_t word = sizeof(CUdeviceptr);
  for (size_t at = core::round_up(parameter.offset, word);
       at + word <= parameter.offset + parameter.size; at += word) {
    CUdeviceptr address = 0;
    Memory* memory = memory_pointed_into(&packed.bytes[at], address);
    if (!memory) continue;
    if (may_use(*memory, for_graph)) {
      launch.guessed_memory.emplace_back(memory);
    } else {
      report_stale_argument(*memory, launch, "is a struct that seems to point into",
                            core::Severity::warning);
    }
  }
}

}  // namespace

Result<ArgumentsPointer> pack_arguments(const Function& function, void** parameters, void** extra,
                                        CUresult too_long) {
  const images::Kernel& kernel = function.signature();
  const auto packed = std::make_shared<PackedArguments>();
  packed->bytes.resize(kernel.parameter_bytes());
  for (const images::Parameter& parameter : kernel.parameters) {
    packed->pointers.push_back(packed->bytes.data() + parameter.offset);
  }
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
  TRY(given_array(parameters, kernel.parameters.size(), "kernelParams"));
  for (size_t i = 0; i < kernel.parameters.size(); ++i) {
    const size_t size = kernel.parameters[i].size;
    TRY(core::require_host_range(parameters[i], size, CUDA_ERROR_INVALID_VALUE,
                                 {"kernelParams", i}));
    std::memcpy(packed->pointers[i], parameters[i], size);
  }
  return packed;
}

bool bind_arguments(core::Launch& launch, const Function& function, const PackedArguments& packed,
                    bool for_graph) {
  bool can_run = true;
  for (const images::Parameter& parameter : function.signature().parameters) {
    const auto bytes = std::span(packed.bytes).subspan(parameter.offset, parameter.size);
    launch.arguments.push_back({.bytes = {bytes.begin(), bytes.end()}, .is_value = true});
    if (parameter.size != sizeof(CUdeviceptr)) {
      guess_pointers(launch, packed, parameter, for_graph);
      continue;
    }
    core::Argument& argument = launch.arguments.back();
    CUdeviceptr address = 0;
    Memory* memory = memory_pointed_into(bytes.data(), address);
    argument.is_memory = memory || address == 0;
    if (!memory) continue;
    if (!may_use(*memory, for_graph)) {
      report_stale_argument(*memory, launch, "points into", core::Severity::error);
      can_run = false;
      continue;
    }
    argument.memory = memory->place_of(as_host(address));
    argument.memory_size = memory->size() - argument.memory.offset;
  }
  return can_run;
}

}  // namespace gpumock::cuda
