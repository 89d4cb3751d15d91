// Puts Python's frames into a stack, in place of those of its interpreter.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/os/libraries.hpp"
#include "core/report/finding.hpp"

namespace gpumock::core {

// Whether the process is a CPython whose frames can be read.
bool runs_python();

// For this thread's own stack, if runs_python(). The addresses that stand for Python's frames are
// no code's, and mean something to the next function alone. These three need the machine's lock.
std::vector<void*> with_python_frames(std::span<void* const> return_addresses);
std::optional<CodeAddress> locate_python_frame(const void* return_address);
const Frame* python_frame_at(const CodeAddress& place);

// It needs no lock, and works on the frames of any process.
bool is_python_frame(const Frame& frame);

}  // namespace gpumock::core
