// Touching memory that may not be mapped. These need no lock.
#pragma once

#include <cstddef>
#include <optional>

namespace gpumock::core {

// Runs `body` and returns true, or abandons it at a memory fault and returns false. Its frames
// are not unwound, so it must own nothing.
bool run_guarded(void (*body)(const void*), const void* context);

template <typename Body>
bool run_guarded(const Body& body) {
  return run_guarded([](const void* context) { (*static_cast<const Body*>(context))(); }, &body);
}

// For the fault handler: does not return if this thread is inside run_guarded().
void leave_guarded_body();
bool is_in_guarded_body();

bool is_readable(const void* address, std::size_t size);

// Empty if the text runs into memory that is not mapped.
std::optional<std::size_t> readable_length(const char* text);

std::size_t page_size();

}  // namespace gpumock::core
