// The limits that `ulimit` sets on this process's memory. This needs no lock.
#pragma once

#include <cstdint>
#include <new>
#include <string>

namespace gpumock::core {

// The lower of the two, as they were when this was first called; UINT64_MAX if there is none.
std::uint64_t least_memory_limit();

// To end a message about memory that ran out: ", under a limit of 200 MB (ulimit -v)", or empty.
std::string describe_memory_limits();

// Where no call can return the API's code for it. Says what could not be had, and aborts.
[[noreturn]] void die_for_want_of(const char* resource) noexcept;

template <typename Work>
[[gnu::always_inline]] inline void or_die(const Work& work) try {
  work();
} catch (const std::bad_alloc&) {
  die_for_want_of("more memory");
}

}  // namespace gpumock::core
