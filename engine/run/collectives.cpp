// Reductions, scans, shuffles and votes, over work-items that are all suspended.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "engine/run/group.hpp"

namespace gpumock::engine {
namespace {

// Those of a group or a sub-group.
class Lanes {
 public:
  Lanes(const abi::State& state, const Plan& plan, std::uint16_t point, std::size_t first,
        std::size_t end)
      : exchanges_(state.exchanges + first * plan.exchange_bytes),
        stride_(plan.exchange_bytes),
        points_(state.points + first, end - first),
        point_(point) {}

  std::size_t size() const { return points_.size(); }
  std::size_t value_bytes() const { return stride_ - offsetof(abi::Exchange, value); }
  bool has(std::size_t lane) const { return lane < size() && points_[lane] == point_; }
  std::uint64_t other(std::size_t lane) const {
    return reinterpret_cast<const abi::Exchange*>(exchanges_ + lane * stride_)->other;
  }
  std::byte* value(std::size_t lane) const {
    return exchanges_ + lane * stride_ + offsetof(abi::Exchange, value);
  }

  template <typename T>
  T get(std::size_t lane) const {
    T number;
    std::memcpy(&number, value(lane), sizeof number);
    return number;
  }
  template <typename T>
  void set(std::size_t lane, const T& number) const {
    if (has(lane)) std::memcpy(value(lane), &number, sizeof number);
  }

 private:
  std::byte* exchanges_;
  std::size_t stride_;
  std::span<const std::uint16_t> points_;
  std::uint16_t point_;
};

template <typename T>
T combine(Point::Operation operation, T a, T b) {
  using enum Point::Operation;
  if constexpr (std::is_floating_point_v<T>) {
    return operation == add        ? a + b
           : operation == multiply ? a * b
           : operation == minimum  ? std::fmin(a, b)
                                   : std::fmax(a, b);
  } else {
    if (operation == minimum || operation == maximum)
      return operation == minimum ? std::min(a, b) : std::max(a, b);
    const auto x = static_cast<std::uint64_t>(a);
    const auto y = static_cast<std::uint64_t>(b);
    return static_cast<T>(operation == add        ? x + y
                          : operation == multiply ? x * y
                          : operation == bit_and  ? x & y
                          : operation == bit_or   ? x | y
                                                  : x ^ y);
  }
}

template <typename T>
void accumulate(const Lanes& lanes, const Point& place, std::size_t first, std::size_t end) {
  T total;
  std::memcpy(&total, &place.identity, sizeof total);
  bool is_first = true;
  for (std::size_t lane = first; lane < end; ++lane) {
    if (!lanes.has(lane)) continue;
    const T before = total;
    // The identity of a sum would turn -0 into 0.
    total = std::exchange(is_first, false) ? lanes.get<T>(lane)
                                           : combine(place.operation, total, lanes.get<T>(lane));
    lanes.set(lane, place.kind == Point::Kind::exclusive_scan ? before : total);
  }
  for (std::size_t lane = first; place.kind == Point::Kind::reduce && lane < end; ++lane)
    lanes.set(lane, total);
}

void accumulate_clusters(const Lanes& lanes, const Point& place) {
  constexpr decltype(&accumulate<float>) by_number[] = {
      accumulate<std::int64_t>, accumulate<std::uint64_t>, accumulate<float>, accumulate<double>};
  std::size_t member = 0;
  while (!lanes.has(member)) ++member;
  const std::size_t cluster = std::clamp<std::uint64_t>(lanes.other(member), 1, lanes.size());
  for (std::size_t first = 0; first < lanes.size(); first += cluster)
    by_number[static_cast<int>(place.number)](lanes, place, first,
                                              std::min(first + cluster, lanes.size()));
}

// From one that takes no part, a work-item gets its own value back.
void gather(const Lanes& lanes) {
  const std::size_t bytes = lanes.value_bytes();
  std::vector<std::byte> results(lanes.size() * bytes);
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
    if (lanes.has(lane))
      std::memcpy(&results[lane * bytes],
                  lanes.value(lanes.has(lanes.other(lane)) ? lanes.other(lane) : lane), bytes);
  }
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
    if (lanes.has(lane)) std::memcpy(lanes.value(lane), &results[lane * bytes], bytes);
  }
}

void ballot(const Lanes& lanes) {
  std::array<std::uint32_t, 4> votes{};
  for (std::size_t lane = 0; lane < std::min<std::size_t>(lanes.size(), 32 * votes.size());
       ++lane) {
    if (lanes.has(lane) && lanes.get<std::uint32_t>(lane) != 0) votes[lane / 32] |= 1U << lane % 32;
  }
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) lanes.set(lane, votes);
}

}  // namespace

void exchange_values(const abi::State& state, const Plan& plan, std::uint16_t point,
                     std::size_t first, std::size_t end) {
  const Point& place = plan.points[point];
  if (place.kind == Point::Kind::barrier) return;
  const Lanes lanes(state, plan, point, first, end);
  if (place.kind == Point::Kind::gather) return gather(lanes);
  if (place.kind == Point::Kind::ballot) return ballot(lanes);
  accumulate_clusters(lanes, place);
}

}  // namespace gpumock::engine
