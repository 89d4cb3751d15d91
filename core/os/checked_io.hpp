// A system call that is given a protected page does not fault: it fails, and many programs never
// look. So the C library's calls that read and write files touch such memory first.
#pragma once
#include <cstdint>

namespace gpumock::core {

// For the libraries that are loaded now. It needs the machine's lock.
void check_buffers_of_io();

// For pages of the application's own that gpumock is about to protect, which it must not if this
// returns false. These two need the machine's lock.
bool note_protected_range(std::uintptr_t begin, std::uintptr_t end);
void forget_protected_ranges();
// Whether the address is fenced, or on one of those pages. It needs no lock.
bool may_be_protected(const void* address);

}  // namespace gpumock::core
