#include "engine/run/track.hpp"

#include "core/os/lock.hpp"

namespace gpumock::engine {
namespace {

constexpr std::size_t largest_kept_log = std::size_t{1} << 20;

}  // namespace

void Track::define_logged() {
  if (!log.ranges().empty() && storage->has_undefined()) {
    const core::MachineLock lock;
    for (const core::ByteRange& range : log.ranges()) storage->define(range);
  }
  log.clear();
}

void Track::clear() {
  for (Marks& kind : marks) {
    if (!kind.empty()) kind.take();
  }
  shadow.close(/*are_stamps_forgotten=*/true);
  log.clear();
  if (log.capacity() > largest_kept_log) log = {};
}

}  // namespace gpumock::engine
