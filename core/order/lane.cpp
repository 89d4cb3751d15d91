#include "core/order/lane.hpp"

#include <algorithm>

namespace gpumock::core {

constinit Horizon horizon;

bool Lane::was_known_earlier(std::uint64_t position, HostTime time) const {
  const auto lesson = std::ranges::lower_bound(earlier_, position, {}, &Lesson::position);
  return lesson != earlier_.end() && lesson->time <= time;
}

void Lane::learn(std::uint64_t position, HostTime now) {
  if (latest_.time <= horizon.oldest) {
    settled_ = latest_.position;
    earlier_.clear();
  } else if (latest_.time <= horizon.newest) {
    const auto unsettled = std::ranges::upper_bound(earlier_, horizon.oldest, {}, &Lesson::time);
    if (unsettled - earlier_.begin() > earlier_.end() - unsettled) {
      settled_ = std::prev(unsettled)->position;
      earlier_.erase(earlier_.begin(), unsettled);
    }
    earlier_.push_back(latest_);
  }
  latest_ = {position, now};
}

}  // namespace gpumock::core
