#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace gpumock::core {

// A log that keeps its last `Capacity` items.
template <typename T, std::size_t Capacity>
class Ring {
 public:
  // Returns the item's position, for find().
  [[gnu::always_inline]] std::uint64_t push(T item) {
    const std::uint64_t count = end_ - first_;
    if (count < Capacity) grow();
    items_[count % Capacity] = std::move(item);
    return end_++;
  }

  // Null once the item has been dropped.
  T* find(std::uint64_t position) {
    return end_ - position <= items_.size() ? &items_[(position - first_) % Capacity] : nullptr;
  }

  std::vector<T> oldest_first() {
    std::vector<T> ordered;
    ordered.reserve(items_.size());
    for (std::uint64_t at = end_ - items_.size(); at != end_; ++at) ordered.push_back(*find(at));
    return ordered;
  }

  void clear() {
    items_.clear();
    first_ = end_;
  }

 private:
  [[gnu::noinline]] void grow() { items_.emplace_back(); }

  std::vector<T> items_;
  std::uint64_t first_ = 0;
  std::uint64_t end_ = 0;
};

}  // namespace gpumock::core
