// mma and wmma, with the roundings of an H100's tensor cores.
#include <algorithm>
#include <cmath>

#include "core/sim/pixel.hpp"
#include "engine/default_arithmetic.hpp"
#include "engine/matrix_form.hpp"
#include "engine/run/warp_functions.hpp"

namespace gpumock::engine {
namespace {

using Matrix = MatrixForm::Matrix;

// A tensor core lines up each term with the greatest, and cuts it off this many bits further down.
constexpr int kept_fraction_bits = 25;
constexpr int least_float_exponent = -126;
constexpr int least_half_exponent = -14;

double decode(Element type, std::uint64_t bits) {
  switch (type) {
    case Element::f16:
      return core::half_to_float(bits);
    case Element::e5m2:
      return core::half_to_float(bits << 8);
    case Element::e4m3:
      return (bits & 0x7f) == 0x7f
                 ? NAN
                 : core::half_to_float((bits & 0x80) << 8 | (bits & 0x7f) << 7) * 256;
    case Element::bf16:
      return std::bit_cast<float>(static_cast<std::uint32_t>(bits << 16));
    case Element::tf32:
      return std::bit_cast<float>(static_cast<std::uint32_t>(bits & 0xffff'e000));
    case Element::f32:
      return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    case Element::f64:
      return std::bit_cast<double>(bits);
    case Element::s32:
    case Element::s8:
    case Element::s4:
      return static_cast<double>(static_cast<std::int64_t>(bits << (64 - bits_of(type))) >>
                                 (64 - bits_of(type)));
    default:
      return static_cast<double>(bits);
  }
}

std::uint64_t encode(Element type, double value) {
  if (type == Element::f64) return std::bit_cast<std::uint64_t>(value);
  if (type == Element::s32) return static_cast<std::int64_t>(value);
  if (std::isnan(value)) return type == Element::f16 ? 0x7fff : 0x7fff'ffff;
  if (type != Element::f16) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  // It is rounded already. Scaled down, a float has a half's fields.
  const auto fields = std::bit_cast<std::uint32_t>(static_cast<float>(std::abs(value) * 0x1p-112));
  return (value < 0 ? 0x8000 : 0) | std::min(fields >> 13, 0x7c00U);
}

int least_exponent_of(Element type) {
  return type == Element::bf16 || bits_of(type) == 32 ? least_float_exponent : least_half_exponent;
}

// As its field has it, so that a subnormal number counts as the least normal one.
int exponent_of(double value, Element type) {
  return std::max(static_cast<int>(std::bit_cast<std::uint64_t>(value) >> 52 & 0x7ff) - 1023,
                  least_exponent_of(type));
}

double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52);
}

class Product {
 public:
  Product(const MatrixForm& form, const WarpSlots& slots, std::uint32_t lanes)
      : form_(form),
        slots_(slots),
        lanes_(lanes),
        a_(read(Matrix::a, form.a)),
        b_(read(Matrix::b, form.b)),
        c_(read(Matrix::c, form.c)) {}

  void write_result() const {
    const unsigned bytes = bits_of(form_.d) / 8;
    for_each_element(
        Matrix::c, [&](unsigned lane, unsigned element, unsigned row, unsigned column) {
          const std::uint64_t bits =
              encode(form_.d, dot(&a_[std::size_t{row} * form_.k],
                                  &b_[std::size_t{column} * form_.k], c_[row * form_.n + column]));
          std::memcpy(slots_.bytes(lane) + std::size_t{element} * bytes, &bits, bytes);
        });
  }

 private:
  template <typename Visit>
  void for_each_element(Matrix matrix, Visit visit) const {
    const unsigned run = form_.run_in(matrix);
    for (unsigned element = 0; element < form_.elements_in(matrix); ++element) {
      auto place = form_.place_of(matrix, element);
      // B is kept transposed.
      if (matrix == Matrix::b) std::swap(place.first, place.second);
      for_each_lane(lanes_, [&](unsigned lane) {
        visit(lane, element, place.first + lane / 4, place.second + lane % 4 * run);
      });
    }
  }

  // The three lie in a row in each lane's slot.
  std::vector<double> read(Matrix matrix, Element type) {
    const unsigned bits = bits_of(type);
    const unsigned width = matrix == Matrix::c ? form_.n : form_.k;
    std::vector<double> values(std::size_t{form_.elements_in(matrix)} * abi::warp_size);
    for_each_element(matrix, [&](unsigned lane, unsigned element, unsigned row, unsigned column) {
      std::uint64_t word = 0;
      std::memcpy(&word, slots_.bytes(lane) + offset_ + element * bits / 8, (bits + 7) / 8);
      values[row * width + column] =
          decode(type, word >> element * bits % 8 & UINT64_MAX >> (64 - bits));
    });
    offset_ += form_.elements_in(matrix) * bits / 8;
    return values;
  }

  double dot(const double* a, const double* b, double sum) const {
    if (form_.d == Element::f64) return dot_of_doubles(a, b, sum);
    if (form_.d == Element::s32) {
      const bool is_exclusive_or = form_.a == Element::b1 && form_.is_altered;
      for (unsigned at = 0; at < form_.k; ++at)
        sum += is_exclusive_or ? std::abs(a[at] - b[at]) : a[at] * b[at];
      return form_.is_altered && !is_exclusive_or ? std::clamp<double>(sum, INT32_MIN, INT32_MAX)
                                                  : sum;
    }
    if (bits_of(form_.a) == 8) return dot_of_bytes(a, b, sum);
    const unsigned step = form_.a == Element::tf32 && form_.n == 16 ? 4 : form_.k;
    for (unsigned at = 0; at < form_.k; at += step)
      sum = add_in_one_step(a + at, b + at, step, sum);
    return sum;
  }

  // They are made halves, and go through the core in two turns before C is added.
  double dot_of_bytes(const double* a, const double* b, double start) const {
    double sum = 0;
    for (const unsigned turn : {0, 2}) {
      std::vector<double> left;
      std::vector<double> right;
      for (unsigned at = turn; at < form_.k; at += 4) {
        left.insert(left.end(), a + at, a + at + 2);
        right.insert(right.end(), b + at, b + at + 2);
      }
      sum = add_in_one_step(left.data(), right.data(), left.size(), sum);
    }
    return static_cast<float>(sum) + static_cast<float>(start);
  }

  double dot_of_doubles(const double* a, const double* b, double sum) const {
    volatile double total = sum;
    set_rounding(form_.rounding);
    for (unsigned at = 0; at < form_.k; ++at) total = std::fma(a[at], b[at], total);
    set_rounding(abi::Rounding::nearest_even);
    return total;
  }

  double add_in_one_step(const double* a, const double* b, unsigned count, double start) const {
    double exact = start;
    int greatest = start != 0 ? exponent_of(start, form_.c) : 2 * least_float_exponent;
    for (unsigned at = 0; at < count; ++at) {
      exact += a[at] * b[at];
      if (a[at] * b[at] != 0)
        greatest = std::max(greatest, exponent_of(a[at], form_.a) + exponent_of(b[at], form_.b));
    }
    if (!std::isfinite(exact)) return exact;
    const double scale = power_of_two(kept_fraction_bits - greatest);
    auto units = static_cast<std::int64_t>(start * scale);
    for (unsigned at = 0; at < count; ++at)
      units += static_cast<std::int64_t>(a[at] * b[at] * scale);
    const double sum = static_cast<double>(units) / scale;
    const bool is_half = form_.d == Element::f16;
    const double quantum = power_of_two(exponent_of(sum, form_.d) - (is_half ? 10 : 23));
    return static_cast<float>(
               (is_half ? std::nearbyint(sum / quantum) : std::trunc(sum / quantum)) * quantum) +
           0.0F;
  }

  MatrixForm form_;
  const WarpSlots& slots_;
  std::uint32_t lanes_;
  std::size_t offset_ = 0;
  std::vector<double> a_;
  std::vector<double> b_;
  std::vector<double> c_;
};

}  // namespace

void multiply_matrices(const Point& point, const WarpSlots& slots, std::uint32_t lanes) {
  Product(std::bit_cast<MatrixForm>(point.identity), slots, lanes).write_result();
}

}  // namespace gpumock::engine
