// What the cases of any_api.cpp need of an API. Nothing here waits but wait() and free_memory().
#pragma once

#include <cstddef>

namespace gpu {

// Each is in order, and nothing orders one with the other.
enum Queue { first, second };

void open();
void close();

void* allocate_on_device(std::size_t size);
void* allocate_pinned(std::size_t size);
void free_memory(void* memory);

void copy(Queue queue, void* to, const void* from, std::size_t size);
void fill(Queue queue, void* to, char value, std::size_t size);
void wait(Queue queue);
bool is_idle(Queue queue);
// Fills on the first queue, and asks for its time until `is_done` says so of the answer.
void time_a_fill(void* to, bool (*is_done)(bool has_time));

// Level Zero has none.
void call_back(Queue queue, void (*function)());
// A graph or a command list with one copy, and its one run on the first queue. OpenCL has none.
void record_copy(void* to, const void* from, std::size_t size);
void replay();

}  // namespace gpu
