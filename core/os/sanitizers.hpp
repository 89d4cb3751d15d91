// What the application's sanitizer is asked and told. It sees little of the fakes, which are not
// instrumented. Without one, these find nothing and do nothing.
#pragma once

#include <cstddef>
#include <functional>
#include <span>

namespace gpumock::core {

// With which it ends a process in which it has reported something.
inline constexpr int thread_sanitizer_status = 66;

bool has_address_sanitizer();
bool has_thread_sanitizer();

// The first of these bytes that AddressSanitizer forbids; null if there is none.
const void* first_poisoned_byte(const void* address, std::size_t size);
void set_poisoned(const void* address, std::size_t size, bool is_poisoned);
void call_on_address_error(void (*callback)(const char* report));

// Whether malloc is a sanitizer's, and the block of that which is in use at an address; or the live
// frame there that AddressSanitizer has moved off this thread's stack. Empty if there is neither.
bool has_sanitizers_heap();
std::span<const std::byte> sanitizers_block_at(const void* address);
// For such a heap. The size is 0 unless a block that is in use starts there.
std::size_t sanitizers_size_of(const void* block);
void call_on_sanitizers_free(void (*callback)(const void* block));

// For bytes that the application may be using, which no sanitizer is to take for a race.
void copy_unchecked(volatile std::byte* to, const volatile std::byte* from, std::size_t size);

// Atomic accesses to a word of the application's order its threads only if ThreadSanitizer hears of
// them.
void note_acquiring_load(const void* word);
void note_releasing_store(const void* word);
// For a copy to a word that the host may be polling: it counts as such a store.
void write_as_releasing_store(const void* word, const std::function<void()>& write);

// To be called just before a library that was loaded late first uses its thread-local data.
void prepare_small_thread_local_block();

// For a handler that may allocate, since what it interrupts is the application's own access.
void run_in_signal_handler(const std::function<void()>& work);
// Waits for a thread that runs `work`. Reading debug information would overflow a signal stack.
void run_beside_signal_handler(const std::function<void()>& work);

}  // namespace gpumock::core
