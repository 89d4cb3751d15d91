// mma and wmma, with the roundings of an H100's tensor cores.
#include <algorithm>
#include <cmath>

#include "core/sim/pixel.hpp"
#include "engine/matrix_form.hpp"
#include "engine/run/rounding.hpp"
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

// Each step works on this many columns at once, so that it is vectorised.
constexpr unsigned strip = 8;
using Strip = std::array<double, strip>;

// Beside each value lies the power of two of its exponent, or 0 for a zero.
struct Factors {
  std::vector<double> values;
  std::vector<double> powers;
};

double power_of(double value, Element type) {
  return value == 0 ? 0 : power_of_two(exponent_of(value, type));
}

class Product {
 public:
  Product(const MatrixForm& form, const WarpSlots& slots, std::uint32_t lanes)
      : form_(form),
        slots_(slots),
        lanes_(lanes),
        a_(read_factors(Matrix::a, form.a)),
        b_(read_factors(Matrix::b, form.b)),
        c_(read(Matrix::c, form.c)) {}

  void write_result() {
    for (unsigned row = 0; row < form_.m; ++row) {
      for (unsigned column = 0; column < form_.n; column += strip) {
        Strip sums;
        double* in_c = &c_[row * form_.n + column];
        std::copy_n(in_c, strip, sums.begin());
        add_products(row, column, sums);
        std::ranges::copy(sums, in_c);
      }
    }
    const unsigned bytes = bits_of(form_.d) / 8;
    for_each_element(Matrix::c, [&](unsigned lane, unsigned element, std::size_t index) {
      const std::uint64_t bits = encode(form_.d, c_[index]);
      std::memcpy(slots_.bytes(lane) + std::size_t{element} * bytes, &bits, bytes);
    });
  }

 private:
  // The index is for a matrix that lies row by row.
  template <typename Visit>
  void for_each_element(Matrix matrix, Visit visit) const {
    const unsigned width = matrix == Matrix::a ? form_.k : form_.n;
    const unsigned group_step = matrix == Matrix::b ? 1 : width;
    const unsigned lane_step = form_.run_in(matrix) * (matrix == Matrix::b ? width : 1);
    for (unsigned element = 0; element < form_.elements_in(matrix); ++element) {
      const auto [row, column] = form_.place_of(matrix, element);
      const unsigned first = row * width + column;
      for_each_lane(lanes_, [&](unsigned lane) {
        visit(lane, element, first + lane / 4 * group_step + lane % 4 * lane_step);
      });
    }
  }

  // The three lie in a row in each lane's slot.
  std::vector<double> read(Matrix matrix, Element type) {
    const unsigned bits = bits_of(type);
    std::vector<double> values(std::size_t{form_.elements_in(matrix)} * abi::warp_size);
    for_each_element(matrix, [&](unsigned lane, unsigned element, std::size_t index) {
      const unsigned bit = offset_ + element * bits;
      std::uint32_t word = 0;
      std::uint64_t pair = 0;
      if (bits == 64) {
        std::memcpy(&pair, slots_.bytes(lane) + bit / 8, sizeof pair);
      } else {
        std::memcpy(&word, slots_.bytes(lane) + bit / 32 * sizeof word, sizeof word);
      }
      values[index] = decode(type, pair | (word >> bit % 32 & UINT64_MAX >> (64 - bits)));
    });
    offset_ += form_.elements_in(matrix) * bits;
    return values;
  }

  Factors read_factors(Matrix matrix, Element type) {
    Factors factors{read(matrix, type)};
    if (form_.d == Element::f64 || form_.d == Element::s32) return factors;
    factors.powers.resize(factors.values.size());
    std::ranges::transform(factors.values, factors.powers.begin(),
                           [&](double value) { return power_of(value, type); });
    return factors;
  }

  // Calls `visit` with an index into the strip, one into A and one into B.
  template <typename Visit>
  void for_each_term(unsigned row, unsigned column, unsigned first, unsigned end,
                     Visit visit) const {
    for (std::size_t at = first; at < end; ++at) {
      for (std::size_t one = 0; one < strip; ++one)
        visit(one, std::size_t{row} * form_.k + at, at * form_.n + column + one);
    }
  }

  void add_products(unsigned row, unsigned column, Strip& sums) const {
    const auto all_terms = [&](auto visit) { for_each_term(row, column, 0, form_.k, visit); };
    if (form_.d == Element::s32) return add_integers(all_terms, sums);
    if (form_.d == Element::f64) {
      return all_terms([&](std::size_t one, std::size_t a, std::size_t b) {
        sums[one] = compute_rounded(abi::RoundedOperation::multiply_add, form_.rounding,
                                    a_.values[a], b_.values[b], sums[one]);
      });
    }
    if (bits_of(form_.a) == 8) return add_bytes(row, column, sums);
    const unsigned step = form_.a == Element::tf32 && form_.n == 16 ? 4 : form_.k;
    for (unsigned at = 0; at < form_.k; at += step)
      add_in_one_step([&](auto visit) { for_each_term(row, column, at, at + step, visit); }, sums);
  }

  void add_integers(auto terms, Strip& sums) const {
    Strip total = sums;
    if (form_.a == Element::b1 && form_.is_altered) {
      terms([&](std::size_t one, std::size_t a, std::size_t b) {
        total[one] += std::abs(a_.values[a] - b_.values[b]);
      });
    } else {
      terms([&](std::size_t one, std::size_t a, std::size_t b) {
        total[one] += a_.values[a] * b_.values[b];
      });
      if (form_.is_altered) {
        for (double& sum : total) sum = std::clamp<double>(sum, INT32_MIN, INT32_MAX);
      }
    }
    sums = total;
  }

  // They are made halves, and go through the core in two turns before C is added.
  void add_bytes(unsigned row, unsigned column, Strip& sums) const {
    Strip products{};
    for (const unsigned turn : {0, 2}) {
      add_in_one_step(
          [&](auto visit) {
            for (unsigned at = turn; at < form_.k; at += 4)
              for_each_term(row, column, at, at + 2, visit);
          },
          products);
    }
    for (unsigned one = 0; one < strip; ++one)
      sums[one] = static_cast<float>(products[one]) + static_cast<float>(sums[one]);
  }

  void add_in_one_step(auto terms, Strip& sums) const {
    Strip exact = sums;
    Strip greatest;
    for (unsigned one = 0; one < strip; ++one)
      greatest[one] =
          std::max(power_of(sums[one], form_.c), power_of_two(2 * least_float_exponent));
    terms([&](std::size_t one, std::size_t a, std::size_t b) {
      exact[one] += a_.values[a] * b_.values[b];
      const double power = a_.powers[a] * b_.powers[b];
      greatest[one] = power > greatest[one] ? power : greatest[one];
    });
    Strip scale;
    Strip units;
    for (unsigned one = 0; one < strip; ++one) {
      scale[one] = power_of_two(kept_fraction_bits) / greatest[one];
      units[one] = cut_off(sums[one] * scale[one]);
    }
    terms([&](std::size_t one, std::size_t a, std::size_t b) {
      units[one] += cut_off(a_.values[a] * b_.values[b] * scale[one]);
    });
    for (unsigned one = 0; one < strip; ++one)
      sums[one] = std::isfinite(exact[one]) ? round_sum(units[one] / scale[one]) : exact[one];
  }

  // A finite term has at most 27 bits. The bounds only keep the others from being undefined.
  static double cut_off(double term) {
    const double below = term < 0x1p30 ? term : 0x1p30;
    return static_cast<std::int32_t>(below > -0x1p30 ? below : -0x1p30);
  }

  double round_sum(double sum) const {
    const bool is_half = form_.d == Element::f16;
    const int last_place = exponent_of(sum, form_.d) - (is_half ? 10 : 23);
    const double places = sum * power_of_two(-last_place);
    return static_cast<float>((is_half ? std::nearbyint(places) : cut_off(places)) *
                              power_of_two(last_place)) +
           0.0F;
  }

  MatrixForm form_;
  const WarpSlots& slots_;
  std::uint32_t lanes_;
  unsigned offset_ = 0;  // in bits
  Factors a_;
  Factors b_;
  std::vector<double> c_;
};

}  // namespace

void multiply_matrices(const Point& point, const WarpSlots& slots, std::uint32_t lanes) {
  Product(std::bit_cast<MatrixForm>(point.identity), slots, lanes).write_result();
}

}  // namespace gpumock::engine
