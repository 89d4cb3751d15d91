// Reads compiled device code, for what the drivers do not check or tell.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gpumock/runtime/program.hpp>

namespace gpumock::rt::detail::streams {

// The drivers take an image without its size, and would read past the end of a truncated one.
// Throws build_error unless it is of this format, and whole.
void require_whole_image(code_format format, std::string_view image);

// From the metadata of a code object or a bundle. Nothing if that is absent or cannot be read.
std::optional<std::vector<std::size_t>> read_hip_parameter_sizes(std::string_view image,
                                                                 std::string_view kernel_name);

}  // namespace gpumock::rt::detail::streams
