#include "engine/run/rounding.hpp"

#include <bit>
#include <cfenv>
#include <cmath>

namespace gpumock::engine {
namespace {

using enum abi::RoundedOperation;
using enum abi::Rounding;

double compute(abi::RoundedOperation operation, double x, double y, double z) {
  return operation == add            ? x + y
         : operation == multiply     ? x * y
         : operation == multiply_add ? std::fma(x, y, z)
         : operation == divide       ? x / y
                                     : std::sqrt(x);
}

double compute_in_mode(abi::RoundedOperation operation, abi::Rounding rounding, double x, double y,
                       double z) {
  constexpr int modes[] = {FE_TONEAREST, FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
  // Or the compiler might move the arithmetic past the changes of mode.
  const volatile double operand = x;
  std::fesetround(modes[static_cast<int>(rounding)]);
  const volatile double result = compute(operation, operand, y, z);
  std::fesetround(FE_TONEAREST);
  return result;
}

// So far from the ends of the range that a rounding error is exactly a double.
bool is_moderate(double value) { return std::abs(value) > 0x1p-900 && std::abs(value) < 0x1p900; }

// It has the sign of the exact result less the nearest.
double error_of(abi::RoundedOperation operation, double x, double y, double nearest) {
  if (operation == add) return std::abs(x) > std::abs(y) ? y - (nearest - x) : x - (nearest - y);
  if (operation == multiply) return std::fma(x, y, -nearest);
  if (operation == divide) return std::fma(-nearest, y, x) * std::copysign(1.0, y);
  return std::fma(-nearest, nearest, x);
}

}  // namespace

// Changing the processor's mode takes many times as long as correcting the nearest result.
double compute_rounded(abi::RoundedOperation operation, abi::Rounding rounding, double x, double y,
                       double z) {
  const double nearest = compute(operation, x, y, z);
  if (rounding <= nearest_even) return nearest;
  if (operation == multiply_add || !is_moderate(nearest) ||
      (operation >= divide && !is_moderate(x)))
    return compute_in_mode(operation, rounding, x, y, z);
  const double error = error_of(operation, x, y, nearest);
  const bool goes_up = rounding == upward || (rounding == toward_zero && nearest < 0);
  if (goes_up ? error <= 0 : error >= 0) return nearest;
  return std::bit_cast<double>(std::bit_cast<std::int64_t>(nearest) +
                               (goes_up == (nearest > 0) ? 1 : -1));
}

}  // namespace gpumock::engine
