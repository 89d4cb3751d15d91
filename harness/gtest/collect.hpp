#pragma once

#include <vector>

namespace gpumock::detail {

// Gathers what one of control.h's visiting functions shows.
template <typename View, typename Convert>
auto collect(void (*visit_all)(void (*)(const View*, void*), void*), Convert convert) {
  struct Collector {
    Convert convert;
    std::vector<decltype(convert(std::declval<const View&>()))> items;
  } collector{convert, {}};
  visit_all(
      [](const View* view, void* data) {
        auto& own = *static_cast<Collector*>(data);
        own.items.push_back(own.convert(*view));
      },
      &collector);
  return collector.items;
}

}  // namespace gpumock::detail
