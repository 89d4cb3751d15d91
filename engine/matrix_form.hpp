// The matrices that the lanes of a warp hold together, for mma, wmma and ldmatrix.
#pragma once

#include <utility>

#include "engine/abi.hpp"

namespace gpumock::engine {

enum class Element : std::uint8_t {
  f16,
  bf16,
  tf32,
  f32,
  f64,
  e4m3,
  e5m2,
  s32,
  s8,
  u8,
  s4,
  u4,
  b1
};

constexpr unsigned bits_of(Element element) {
  constexpr unsigned bits[] = {16, 16, 32, 32, 64, 8, 8, 32, 8, 8, 4, 4, 1};
  return bits[static_cast<int>(element)];
}

// D = A * B + C, where A is m x k and B is k x n.
struct MatrixForm {
  enum class Matrix : std::uint8_t { a, b, c };

  std::uint8_t m = 0;
  std::uint8_t n = 0;
  std::uint16_t k = 0;
  Element a : 4 {};
  Element b : 4 {};
  Element c : 4 {};
  Element d : 4 {};
  abi::Rounding rounding{};
  bool is_altered = false;  // a sum saturates, bits are combined by xor, or a load is transposed

  // For each lane.
  unsigned elements_in(Matrix matrix) const {
    return (matrix == Matrix::a ? m * k : matrix == Matrix::b ? k * n : m * n) / 32;
  }

  // An element's row and column in lane 0. Each group of four lanes is one further along m, or for
  // B along n. Within a group, each lane is run_in() further along the other side.
  std::pair<unsigned, unsigned> place_of(Matrix matrix, unsigned element) const {
    const unsigned run = run_in(matrix);
    const unsigned part = element / run;
    if (matrix == Matrix::b) {
      const unsigned parts = k / (4 * run);
      return {part % parts * 4 * run + element % run, 8 * (part / parts)};
    }
    const unsigned parts = m / 8;
    return {8 * (part % parts), part / parts * 4 * run + element % run};
  }

  // How many neighbouring elements a lane has.
  unsigned run_in(Matrix matrix) const {
    return matrix == Matrix::c ? 2 : bits_of(a) < 32 ? 32 / bits_of(a) : 1;
  }
};

}  // namespace gpumock::engine
