// Tells the program's own frames from those of libraries and system headers, so that a report can
// lead with the line that its reader wrote.
#pragma once

#include <string_view>
#include <vector>

#include "core/report/finding.hpp"

namespace gpumock::core {

struct ShownFrame {
  SharedFrame frame;
  Frames folded;  // what it called on the way to the frame before it, innermost first
};

std::vector<ShownFrame> fold(const Frames& frames);
// The first that a report shows. Null if there is none.
SharedFrame leading_frame(const Frames& frames);
// False too for a kernel that was built from a string.
bool has_source_file(const Frame& frame);
// The line to point at: the first leading frame that has a source file, or else the first at all.
// Null if the finding has no stack.
SharedFrame blamed_frame(const Finding& finding);

// Of NVIDIA's static runtime, which lies in the program's own file.
bool is_cuda_runtimes(const Frame& frame);
bool is_library_source(std::string_view file);

}  // namespace gpumock::core
