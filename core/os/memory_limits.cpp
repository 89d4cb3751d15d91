#include "core/os/memory_limits.hpp"

#include <fmt/core.h>
#include <sys/resource.h>

#include <utility>

namespace gpumock::core {

std::string describe_memory_limits() {
  std::string text;
  for (const auto& [resource, flag] : {std::pair{RLIMIT_AS, 'v'}, std::pair{RLIMIT_DATA, 'd'}}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) continue;
    text += fmt::format("{} {} MB (ulimit -{})", text.empty() ? ", under a limit of" : " and",
                        limit.rlim_cur >> 20, flag);
  }
  return text;
}

}  // namespace gpumock::core
