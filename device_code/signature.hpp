// What the host knows of a kernel, whichever language or format it came in. A reader leaves at its
// default whatever its format does not say.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace gpumock::device_code {

enum class ParameterKind : std::uint8_t {
  value,           // a scalar, a vector, or a struct passed by value
  untyped,         // a value or a pointer: PTX and cubins do not say which
  global_pointer,  // generic pointers too
  constant_pointer,
  local_pointer,
  image,
  sampler,
  pipe,
  device_queue,
};

enum class ImageShape : std::uint8_t { line, line_array, buffer, plane, plane_array, volume };
enum class Access : std::uint8_t { read_only, write_only, read_write };

struct Parameter {
  std::string name;
  std::string type_name;  // in OpenCL C's spelling
  ParameterKind kind = ParameterKind::value;
  std::size_t size = 0;    // of a value; for any other kind, of a pointer
  std::size_t offset = 0;  // in the one buffer that CUDA and HIP pack all arguments into
  ImageShape shape = ImageShape::line;  // of an image
  Access access = Access::read_write;   // of an image or a pipe
  bool is_const = false;                // these three describe a pointer
  bool is_restrict = false;
  bool is_volatile = false;

  bool points_to_device_memory() const {
    return kind == ParameterKind::global_pointer || kind == ParameterKind::constant_pointer;
  }
  bool operator==(const Parameter&) const = default;
};

using Extents = std::array<std::size_t, 3>;  // zeros if the kernel names none

// A group is OpenCL's work-group and CUDA's block.
struct KernelSignature {
  std::string name;
  std::vector<Parameter> parameters;

  Extents required_group_size{};
  Extents group_size_hint{};
  std::size_t max_group_size = 0;  // in work-items
  std::size_t required_sub_group_size = 0;
  bool needs_uniform_groups = false;
  Extents required_cluster{};
  bool needs_cluster = false;

  std::size_t shared_bytes = 0;   // for each group: OpenCL's __local variables, CUDA's __shared__
  std::size_t private_bytes = 0;  // for each work-item: CUDA's local memory
  std::size_t registers = 0;      // only machine code has these two counts
  std::size_t scalar_registers = 0;

  std::vector<std::size_t> variables;  // the module's that its code names, by their places there

  std::string attributes;          // as its source declares them: "vec_type_hint(float4)"
  bool has_argument_info = false;  // whether the application may ask for names and types

  bool requires_group_size() const { return required_group_size[0] != 0; }
  // The size of the buffer that holds all arguments.
  std::size_t parameter_bytes() const {
    return parameters.empty() ? 0 : parameters.back().offset + parameters.back().size;
  }
  bool operator==(const KernelSignature&) const = default;
};

// Stops at SIZE_MAX.
std::size_t volume_of(const Extents& extents);

// The size that the kernel requires, or else the largest within the limits that divides the range,
// favouring the first dimensions.
Extents choose_group_size(const KernelSignature& kernel, const Extents& range,
                          const Extents& max_extents, std::size_t max_items);

}  // namespace gpumock::device_code
