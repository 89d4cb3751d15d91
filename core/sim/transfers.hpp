// Moves the bytes of copies and fills.
#pragma once

#include "core/sim/command.hpp"

namespace gpumock::core {

// Beyond this many bytes, a transfer would hold other threads up if it kept the lock.
inline constexpr std::size_t long_transfer_bytes = std::size_t{2} << 20;

// Each returns false if the application's memory faulted. They need no lock once Place::bytes()
// has been called for their places.
bool perform(const Copy& copy);
bool perform(const Fill& fill);

// For a copy that a call makes itself, outside any queue. It releases the lock for a long one, so
// look objects up again afterwards. Throws std::bad_alloc.
void copy_at_once(const Copy& copy);
// Reads the source in that way, and gives a command that delivers those bytes.
Command staged(const Copy& copy);

}  // namespace gpumock::core
