#include "core/os/sanitizers.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <thread>

namespace gpumock::core {
namespace {

template <typename Function>
Function* sanitizer_function(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

auto* const asan_find_poison =
    sanitizer_function<const void*(const void*, std::size_t)>("__asan_region_is_poisoned");
auto* const asan_poison =
    sanitizer_function<void(const void*, std::size_t)>("__asan_poison_memory_region");
auto* const asan_unpoison =
    sanitizer_function<void(const void*, std::size_t)>("__asan_unpoison_memory_region");
auto* const asan_set_callback =
    sanitizer_function<void(void (*)(const char*))>("__asan_set_error_report_callback");
auto* const asan_fake_stack = sanitizer_function<void*()>("__asan_get_current_fake_stack");
auto* const asan_find_frame =
    sanitizer_function<void*(void*, const void*, void**, void**)>("__asan_addr_is_in_fake_stack");
auto* const heap_owns = sanitizer_function<int(const void*)>("__sanitizer_get_ownership");
auto* const heap_block_size =
    sanitizer_function<std::size_t(const void*)>("__sanitizer_get_allocated_size");
auto* const heap_add_hooks =
    sanitizer_function<int(void (*)(const void*, std::size_t), void (*)(const void*))>(
        "__sanitizer_install_malloc_and_free_hooks");
auto* const tsan_acquire = sanitizer_function<void(const void*)>("__tsan_acquire");
auto* const tsan_release = sanitizer_function<void(const void*)>("__tsan_release");
auto* const tsan_begin_ignoring =
    sanitizer_function<void(const char*, int)>("AnnotateIgnoreWritesBegin");
auto* const tsan_end_ignoring =
    sanitizer_function<void(const char*, int)>("AnnotateIgnoreWritesEnd");
auto* const tsan_current_fiber = sanitizer_function<void*()>("__tsan_get_current_fiber");
auto* const tsan_create_fiber = sanitizer_function<void*(unsigned)>("__tsan_create_fiber");
auto* const tsan_destroy_fiber = sanitizer_function<void(void*)>("__tsan_destroy_fiber");
auto* const tsan_switch = sanitizer_function<void(void*, unsigned)>("__tsan_switch_to_fiber");

__attribute__((no_sanitize("thread"))) void ignore_allocation(const void* /*block*/,
                                                              std::size_t /*size*/) {}

}  // namespace

bool has_address_sanitizer() { return asan_find_poison != nullptr; }

bool has_thread_sanitizer() { return tsan_acquire != nullptr; }

const void* first_poisoned_byte(const void* address, std::size_t size) {
  return asan_find_poison ? asan_find_poison(address, size) : nullptr;
}

void set_poisoned(const void* address, std::size_t size, bool is_poisoned) {
  if (asan_poison) (is_poisoned ? asan_poison : asan_unpoison)(address, size);
}

void call_on_address_error(void (*callback)(const char*)) {
  if (asan_set_callback) asan_set_callback(callback);
}

bool has_sanitizers_heap() { return heap_owns && heap_block_size; }

std::span<const std::byte> sanitizers_block_at(const void* address) {
  void* frame = nullptr;
  void* frame_end = nullptr;
  if (asan_find_frame && asan_find_frame(asan_fake_stack(), address, &frame, &frame_end)) {
    return {static_cast<const std::byte*>(frame), static_cast<const std::byte*>(frame_end)};
  }
  // They know a block only by its start.
  constexpr std::size_t granule = 8;
  constexpr std::size_t furthest_start = 1024;
  const auto inside = reinterpret_cast<std::uintptr_t>(address);
  for (std::size_t offset = inside % granule; offset <= furthest_start; offset += granule) {
    const auto* start = reinterpret_cast<const std::byte*>(inside - offset);
    const std::size_t size = sanitizers_size_of(start);
    if (size != 0) return {start, offset < size ? size : 0};
  }
  return {};
}

std::size_t sanitizers_size_of(const void* block) {
  return heap_owns(block) ? heap_block_size(block) : 0;
}

void call_on_sanitizers_free(void (*callback)(const void*)) {
  if (heap_add_hooks) heap_add_hooks(ignore_allocation, callback);
}

__attribute__((no_sanitize("address", "thread"))) void copy_unchecked(
    volatile std::byte* to, const volatile std::byte* from, std::size_t size) {
  using Piece [[gnu::vector_size(16), gnu::may_alias, gnu::aligned(1)]] = char;
  std::size_t i = 0;
  for (; i + sizeof(Piece) <= size; i += sizeof(Piece))
    *reinterpret_cast<volatile Piece*>(to + i) = *reinterpret_cast<const volatile Piece*>(from + i);
  for (; i < size; ++i) to[i] = from[i];
}

void note_acquiring_load(const void* word) {
  if (tsan_acquire) tsan_acquire(word);
}

void note_releasing_store(const void* word) {
  if (tsan_release) tsan_release(word);
}

void write_as_releasing_store(const void* word, const std::function<void()>& write) {
  note_releasing_store(word);
  if (tsan_begin_ignoring) tsan_begin_ignoring(__FILE__, __LINE__);
  write();
  if (tsan_end_ignoring) tsan_end_ignoring(__FILE__, __LINE__);
}

// ThreadSanitizer of gcc 12 and clang 14 takes such a block that lies 16 bytes into a page to
// have a header, and crashes. Its allocator hands out next what was freed last.
void prepare_small_thread_local_block() {
  constexpr std::size_t block_size = 16;
  constexpr std::size_t page = 4096;
  if (!has_thread_sanitizer()) return;
  void* volatile block = std::malloc(block_size);
  if (reinterpret_cast<std::uintptr_t>(block) % page != block_size) std::free(block);
}  // NOLINT(clang-analyzer-unix.Malloc)

void run_in_signal_handler(const std::function<void()>& work) {
  // ThreadSanitizer would bury the report under warnings about calls in a handler. It takes a new
  // fiber to be in none.
  void* const handler = tsan_switch ? tsan_current_fiber() : nullptr;
  void* const fiber = handler ? tsan_create_fiber(0) : nullptr;
  if (fiber) tsan_switch(fiber, 0);
  work();
  if (!fiber) return;
  tsan_switch(handler, 0);
  tsan_destroy_fiber(fiber);
}

void run_beside_signal_handler(const std::function<void()>& work) {
  pid_t thread = 0;
  run_in_signal_handler([&] {
    std::thread([&] {
      thread = gettid();
      work();
    }).join();
  });
  // The system keeps it for a moment longer, when it would pass for one of the application's. A
  // debugger that is stopped may keep it for ever.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
  while (tgkill(getpid(), thread, 0) == 0 && std::chrono::steady_clock::now() < deadline)
    std::this_thread::yield();
}

}  // namespace gpumock::core
