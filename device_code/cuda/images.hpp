// Reads PTX, cubin and fatbin as the driver does. It needs no lock, and never throws for a bad
// image.
#pragma once

#include <memory>
#include <unordered_map>

#include "device_code/module_interface.hpp"
#include "device_code/readable_prefix.hpp"

namespace gpumock::device_code::cuda {

namespace ptx {
class Program;
}

struct Target {
  unsigned architecture = 90;  // the device's compute capability
  unsigned newest_ptx = 90;    // the newest PTX ISA that the driver knows
  bool takes_newer_ptx = false;

  // For PTX that stands in for machine code which the driver would run. Libraries have machine code
  // for many devices, and PTX only for the newest.
  Target beside_machine_code() const { return {architecture, newest_ptx, true}; }
};

struct Image : ModuleInterface {
  std::size_t constant_bytes = 0;
  unsigned ptx_target = 0;     // CU_FUNC_ATTRIBUTE_PTX_VERSION
  unsigned binary_target = 0;  // CU_FUNC_ATTRIBUTE_BINARY_VERSION
  // By name. A library may have so many that a search would keep other threads waiting.
  std::unordered_map<std::string, std::size_t> kernel_indices;

  std::shared_ptr<const ptx::Program> program;  // null if it has no PTX that can be used
  std::string ptx_problem;                      // with the PTX that came beside machine code
  std::string origin;                           // the file that holds it, if that is known
};

using Outcome = ImageOrRefusal<Image>;

// The driver is given no size, so this finds it from the image's own headers. It touches only what
// `is_readable` approves, and stops where the memory does.
Bytes measure(const void* image, ReadableTest is_readable);

// The fatbin behind the CUDA runtime's wrapper; any other image as it is.
const void* unwrap(const void* image, ReadableTest is_readable);

// The fatbins that the one behind a wrapper was linked from, with -rdc=true. Only they have PTX.
std::vector<Bytes> linked_fatbins(const void* image, ReadableTest is_readable);

Outcome load(Bytes image, const Target& target, std::span<const Bytes> linked_from = {});

// In the order of CUjitInputType.
enum class InputType : std::uint8_t { cubin, ptx, fatbin, object, library, nvvm };

// cuLinkAddData and cuLinkComplete. The outcomes have no image.
class Linker {
 public:
  explicit Linker(const Target& target);
  ~Linker();

  Outcome add(InputType type, Bytes data);
  // Fills `cubin` with an ELF image that load() reads.
  Outcome complete(std::vector<std::byte>& cubin);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gpumock::device_code::cuda
