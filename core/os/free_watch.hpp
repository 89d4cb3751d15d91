// Notices when the application frees memory of its own that a driver still refers to. Everything
// here needs the machine's lock.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gpumock::core {

// While it lives, the listener hears when the block that holds the address is freed or unmapped.
class FreeWatch {
 public:
  // Libraries that were loaded late are looked for whenever `caller` is not what it was last time.
  FreeWatch(const void* address, std::uint32_t caller);
  FreeWatch(const FreeWatch&) = delete;
  FreeWatch& operator=(const FreeWatch&) = delete;
  ~FreeWatch();

 private:
  std::uintptr_t address_;
};

// It is called by the thread that frees, and may also hear of blocks that nobody watches.
void listen_to_frees(void (*listener)(const void* block, std::size_t size));

}  // namespace gpumock::core
