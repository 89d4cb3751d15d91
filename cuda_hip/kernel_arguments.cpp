#include "cuda_hip/kernel_arguments.hpp"

#include "core/sim/launches.hpp"
#include "cuda_hip/calls.hpp"
#include "cuda_hip/memory.hpp"

namespace gpumock::cuda_hip {
namespace {

using device_code::KernelSignature;
using device_code::Parameter;

constexpr std::size_t word_bytes = sizeof(void*);

class ArgumentBinder {
 public:
  ArgumentBinder(const Driver& driver, Launch& launch, const PackedArguments& packed,
                 bool for_graph)
      : driver_(driver), launch_(launch), packed_(packed), for_graph_(for_graph) {}

  // Returns false if the argument points to freed memory.
  bool bind(const Parameter& parameter) {
    const auto bytes = std::span(packed_.bytes).subspan(parameter.offset, parameter.size);
    launch_.arguments.push_back({.bytes = {bytes.begin(), bytes.end()}, .is_value = true});
    if (parameter.size != word_bytes || parameter.kind == device_code::ParameterKind::value) {
      guess_pointers(parameter);
      return true;
    }
    Argument& argument = launch_.arguments.back();
    const void* address = word_at(parameter.offset);
    Memory* memory = memory_pointed_into(address);
    argument.is_memory = memory || !address;
    if (!memory) return true;
    if (!may_use(*memory, for_graph_)) {
      // It may be an integer, or a pointer that is not followed.
      if (core::runs_own_code(launch_)) {
        launch_.freed_memory.emplace_back(memory);
        argument.is_memory = false;
        return true;
      }
      report_stale(*memory, "points into", Severity::error);
      return false;
    }
    argument.memory = memory->place_of(address);
    argument.memory_size = memory->size() - argument.memory.offset;
    return true;
  }

 private:
  const void* word_at(std::size_t offset) const {
    const void* address = nullptr;
    std::memcpy(&address, &packed_.bytes[offset], word_bytes);
    return address;
  }

  // Also for one past the end, as a pair of iterators has it.
  Memory* memory_pointed_into(const void* address) const {
    Memory* memory = memory_around(driver_, address);
    return memory && memory->offset_of(address) <= memory->size() ? memory : nullptr;
  }

  void report_stale(const Memory& memory, const char* verb, Severity severity) const {
    const Role role =
        Role::kernel_argument(launch_.readable_name().c_str(), launch_.arguments.size() - 1);
    report_stale_use(memory, fmt::format("{} {}", role.text(), verb), severity);
  }

  // A word of a struct may be padding, or a member that the kernel never reads.
  void guess_pointers(const Parameter& parameter) {
    for (std::size_t at = round_up(parameter.offset, word_bytes);
         at + word_bytes <= parameter.offset + parameter.size; at += word_bytes) {
      Memory* memory = memory_pointed_into(word_at(at));
      if (!memory) continue;
      if (may_use(*memory, for_graph_)) {
        launch_.guessed_memory.emplace_back(memory);
      } else if (core::runs_own_code(launch_)) {
        launch_.freed_memory.emplace_back(memory);
      } else {
        report_stale(*memory, "is a struct that seems to point into", Severity::warning);
      }
    }
  }

  const Driver& driver_;
  Launch& launch_;
  const PackedArguments& packed_;
  bool for_graph_;
};

}  // namespace

PackedArguments::PackedArguments(const KernelSignature& kernel) : bytes(kernel.parameter_bytes()) {
  for (const Parameter& parameter : kernel.parameters)
    pointers.push_back(bytes.data() + parameter.offset);
}

Result<> PackedArguments::read_list(const KernelSignature& kernel, void** list) {
  const std::vector<Parameter>& parameters = kernel.parameters;
  TRY(given_array(list, parameters.size(), "kernelParams"));
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (parameters[i].size == 0) continue;
    TRY(require_host_range(list[i], parameters[i].size, codes::invalid_value, {"kernelParams", i}));
    std::memcpy(pointers[i], list[i], parameters[i].size);
  }
  return {};
}

Command launch_command(const Driver& driver, Launch launch, const KernelSignature& kernel,
                       const PackedArguments& packed, bool for_graph) {
  launch.kernel = kernel.name;
  ArgumentBinder binder(driver, launch, packed, for_graph);
  bool can_run = true;
  for (const Parameter& parameter : kernel.parameters) can_run = binder.bind(parameter) && can_run;
  return can_run ? Command{std::move(launch)} : Command{};
}

std::size_t volume_of(const Dimensions& sizes) {
  return saturating_multiply(std::size_t{sizes[0]} * sizes[1], sizes[2]);
}

std::string text_of(const Dimensions& sizes) {
  return fmt::format("{} x {} x {}", sizes[0], sizes[1], sizes[2]);
}

Geometry geometry_of(const std::array<std::size_t, 3>& global_size, const Dimensions& block) {
  Geometry geometry{.global_size = global_size, .local_size = {block[0], block[1], block[2]}};
  geometry.dimensions = global_size[2] > 1 ? 3 : global_size[1] > 1 ? 2 : 1;
  return geometry;
}

Geometry geometry_of_grid(const Dimensions& grid, const Dimensions& block) {
  const auto items = [&](std::size_t axis) { return std::size_t{grid[axis]} * block[axis]; };
  return geometry_of({items(0), items(1), items(2)}, block);
}

}  // namespace gpumock::cuda_hip
