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

// Atomic accesses to a word of the application's order its threads only if ThreadSanitizer hears of
// them.
void note_acquiring_load(const void* word);
void note_releasing_store(const void* word);

// To be called just before a library that was loaded late first uses its thread-local data.
void prepare_small_thread_local_block();

// Waits for a thread that runs `work`. Reading debug information would overflow a signal stack.
void run_beside_signal_handler(const std::function<void()>& work);

}  // namespace gpumock::core
