#include "engine/run/warp_functions.hpp"

#include <algorithm>

#include "engine/matrix_form.hpp"

namespace gpumock::engine {
namespace {

template <typename T>
std::array<T, abi::warp_size> values_of(const WarpSlots& slots, std::uint32_t lanes) {
  std::array<T, abi::warp_size> values{};
  for_each_lane(lanes, [&](unsigned lane) { values[lane] = slots.get<T>(lane); });
  return values;
}

std::uint32_t reduce_lanes(const Point& point, const WarpSlots& slots, std::uint32_t lanes) {
  using enum Point::Operation;
  // With the sign flipped, signed numbers compare as unsigned ones do.
  const std::uint32_t flip = point.number == Point::Number::signed_integer ? 0x8000'0000 : 0;
  auto total = slots.get<std::uint32_t>(std::countr_zero(lanes));
  for_each_lane(lanes & (lanes - 1), [&](unsigned lane) {
    const auto value = slots.get<std::uint32_t>(lane);
    total = point.operation == add       ? total + value
            : point.operation == minimum ? std::min(total ^ flip, value ^ flip) ^ flip
            : point.operation == maximum ? std::max(total ^ flip, value ^ flip) ^ flip
            : point.operation == bit_and ? total & value
            : point.operation == bit_or  ? total | value
                                         : total ^ value;
  });
  return total;
}

// Lane 8 * m + r has row r of matrix m as it lies in memory. In registers, each lane has two
// neighbours of each of the four matrices.
void move_matrices(const Point& point, const WarpSlots& slots, std::uint32_t lanes) {
  using Halves = std::array<std::uint16_t, 8>;
  const bool is_transposed = std::bit_cast<MatrixForm>(point.identity).is_altered;
  const auto before = values_of<Halves>(slots, lanes);
  std::array<Halves, abi::warp_size> after{};
  for (unsigned lane = 0; lane < abi::warp_size; ++lane) {
    for (unsigned half = 0; half < 8; ++half) {
      unsigned row = lane / 4;
      unsigned column = lane % 4 * 2 + half % 2;
      if (is_transposed) std::swap(row, column);
      row += half / 2 * 8;
      if (point.kind == Point::Kind::matrix_load) {
        after[lane][half] = before[row][column];
      } else {
        after[row][column] = before[lane][half];
      }
    }
  }
  for_each_lane(lanes, [&](unsigned lane) { slots.set(lane, after[lane]); });
}

}  // namespace

void compute_warp_function(const Point& point, const WarpSlots& slots, std::uint32_t lanes) {
  const auto give_all = [&](auto value) {
    for_each_lane(lanes, [&](unsigned lane) { slots.set(lane, value); });
  };
  switch (point.kind) {
    case Point::Kind::gather: {
      const auto values = values_of<std::uint32_t>(slots, lanes);
      return for_each_lane(lanes, [&](unsigned lane) {
        slots.set(lane, values[slots.operand(lane) % abi::warp_size]);
      });
    }
    case Point::Kind::ballot: {
      std::uint32_t votes = 0;
      for_each_lane(lanes, [&](unsigned lane) { votes |= slots.get<std::uint32_t>(lane) << lane; });
      return give_all(votes);
    }
    case Point::Kind::match: {
      const auto values = values_of<std::uint64_t>(slots, lanes);
      return for_each_lane(lanes, [&](unsigned lane) {
        std::uint32_t equal = 0;
        for (unsigned other = 0; other < abi::warp_size; ++other)
          equal |= (values[other] == values[lane] ? 1U : 0U) << other;
        slots.set(lane, std::array{equal & lanes, lanes});
      });
    }
    case Point::Kind::reduce:
      return give_all(reduce_lanes(point, slots, lanes));
    case Point::Kind::matrix_load:
    case Point::Kind::matrix_store:
      return move_matrices(point, slots, lanes);
    case Point::Kind::matrix_product:
      return multiply_matrices(point, slots, lanes);
    default:
      return;
  }
}

}  // namespace gpumock::engine
