#include "core/os/memory_limits.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <utility>

#include "core/support/terminal.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

std::uint64_t limit_on(decltype(RLIMIT_AS) resource) {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(resource, &limit);
  return limit.rlim_cur;
}

// Into a buffer that needs no heap.
void describe_limits(fmt::memory_buffer& text) {
  const char* opening = ", under a limit of";
  for (const auto& [resource, flag] : {std::pair{RLIMIT_AS, 'v'}, std::pair{RLIMIT_DATA, 'd'}}) {
    if (limit_on(resource) == RLIM_INFINITY) continue;
    fmt::format_to(std::back_inserter(text), "{} {} MB (ulimit -{})",
                   std::exchange(opening, " and"), limit_on(resource) >> 20, flag);
  }
}

}  // namespace

std::uint64_t least_memory_limit() {
  static const std::uint64_t least = std::min(limit_on(RLIMIT_AS), limit_on(RLIMIT_DATA));
  return least;
}

std::string describe_memory_limits() {
  fmt::memory_buffer text;
  describe_limits(text);
  return fmt::to_string(text);
}

void die_for_want_of(const char* resource) noexcept {
  fmt::memory_buffer text;
  fmt::format_to(std::back_inserter(text), "gpumock: cannot go on without {}", resource);
  describe_limits(text);
  text.push_back('\n');
  write_message({text.data(), text.size()});
  std::abort();
}

}  // namespace gpumock::core
