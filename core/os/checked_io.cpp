#include "core/os/checked_io.hpp"

#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>

#include "core/os/address_space.hpp"
#include "core/os/guarded_access.hpp"
#include "core/os/import_hooks.hpp"
#include "core/support/checked_math.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

constexpr std::size_t most_bytes_of_one_call = std::size_t{2} << 30;

struct ProtectedRange {
  std::atomic<std::uintptr_t> begin;
  std::atomic<std::uintptr_t> end;
};
// Some may have been opened since.
constinit std::array<ProtectedRange, 256> protected_ranges{};
constinit std::atomic<std::size_t> protected_range_count = 0;

std::span<const ProtectedRange> noted_ranges() {
  return std::span(protected_ranges).first(protected_range_count);
}

// Other threads may be using other bytes of these pages, and a write must change nothing.
__attribute__((no_sanitize("address", "thread"))) void touch_for_io(const void* buffer,
                                                                    std::size_t size, bool writes) {
  if (!is_fenced_address(buffer) && noted_ranges().empty()) return;
  const auto start = reinterpret_cast<std::uintptr_t>(buffer);
  for (std::uintptr_t at = start; at - start < size; at = (at | (page_size() - 1)) + 1) {
    auto* byte = reinterpret_cast<volatile char*>(at);
    if (at - start > most_bytes_of_one_call) break;
    if (!may_be_protected(const_cast<char*>(byte))) continue;
    if (writes) {
      __atomic_fetch_add(byte, 0, __ATOMIC_RELAXED);
    } else {
      [[maybe_unused]] const char value = *byte;
    }
  }
}

template <auto function, typename Buffer, typename... Rest>
ssize_t checked_transfer(int file, Buffer* buffer, std::size_t size, Rest... rest) {
  touch_for_io(buffer, size, !std::is_const_v<Buffer>);
  return function(file, buffer, size, rest...);
}

template <auto function, typename Buffer>
std::size_t checked_stream(Buffer* buffer, std::size_t size, std::size_t count, FILE* stream) {
  touch_for_io(buffer, saturating_multiply(size, count), !std::is_const_v<Buffer>);
  return function(buffer, size, count, stream);
}

// It is what C++'s streams use for a large block.
ssize_t checked_writev(int file, const iovec* parts, int count) {
  const ssize_t written = writev(file, parts, count);
  if (written < 0 && errno != EFAULT) return written;
  const auto size = static_cast<std::size_t>(count);
  if (written < 0 && !is_readable(parts, size * sizeof *parts)) return written;
  for (const iovec& part : std::span(parts, size)) touch_for_io(part.iov_base, part.iov_len, false);
  return written < 0 ? writev(file, parts, count) : written;
}

struct IoHooks {
  const std::array<ImportHook, 11> table{
      ImportHook::of("read", checked_transfer<read, void>, read),
      ImportHook::of("pread", checked_transfer<pread, void, off_t>, pread),
      ImportHook::of("pread64", checked_transfer<pread64, void, off64_t>, pread64),
      ImportHook::of("recv", checked_transfer<recv, void, int>, recv),
      ImportHook::of("fread", checked_stream<fread, void>, fread),
      ImportHook::of("write", checked_transfer<write, const void>, write),
      ImportHook::of("pwrite", checked_transfer<pwrite, const void, off_t>, pwrite),
      ImportHook::of("pwrite64", checked_transfer<pwrite64, const void, off64_t>, pwrite64),
      ImportHook::of("send", checked_transfer<send, const void, int>, send),
      ImportHook::of("fwrite", checked_stream<fwrite, const void>, fwrite),
      ImportHook::of("writev", checked_writev, writev)};
  ImportHooks hooks{table};
};

}  // namespace

bool note_protected_range(std::uintptr_t begin, std::uintptr_t end) {
  for (const ProtectedRange& range : noted_ranges()) {
    if (range.begin == begin && range.end == end) return true;
  }
  if (protected_range_count == protected_ranges.size()) return false;
  protected_ranges[protected_range_count].begin = begin;
  protected_ranges[protected_range_count].end = end;
  ++protected_range_count;
  return true;
}

void forget_protected_ranges() { protected_range_count = 0; }

bool may_be_protected(const void* address) {
  const auto at = reinterpret_cast<std::uintptr_t>(address);
  return is_fenced_address(address) ||
         std::ranges::any_of(noted_ranges(), [&](const ProtectedRange& range) {
           return at >= range.begin && at < range.end;
         });
}

void check_buffers_of_io() { immortal<IoHooks>().hooks.refresh(); }

}  // namespace gpumock::core
