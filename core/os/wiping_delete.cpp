// The linker sends the sized `operator delete` of core and the fakes here. The program gets those
// blocks next, and an address that we left in one would make an object that it has lost look kept.
#include <cstddef>
#include <cstring>

namespace {

// Larger blocks mostly hold the bytes of a transfer.
constexpr std::size_t largest_wiped_block = std::size_t{32} << 10;

}  // namespace

void unwrapped_delete(void* block, std::size_t size) noexcept asm("__real__ZdlPvm");
void wiping_delete(void* block, std::size_t size) noexcept asm("__wrap__ZdlPvm");

void wiping_delete(void* block, std::size_t size) noexcept {
  // Unlike memset, no sanitizer checks it, and the block may have poisoned parts.
  if (block && size <= largest_wiped_block) explicit_bzero(block, size);
  unwrapped_delete(block, size);
}
