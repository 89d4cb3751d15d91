// An application may round, flush or trap as it likes on its own thread. A device does not follow
// it.
#pragma once

#include <cfenv>

#include "engine/abi.hpp"

namespace gpumock::engine {

class DefaultArithmetic {
 public:
  DefaultArithmetic() {
    std::fegetenv(&applications_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultArithmetic(const DefaultArithmetic&) = delete;
  DefaultArithmetic& operator=(const DefaultArithmetic&) = delete;
  ~DefaultArithmetic() { std::fesetenv(&applications_); }

 private:
  std::fenv_t applications_;
};

// For the next instructions of this thread. A compiler may move arithmetic past it, unless its
// operand and its result are volatile.
inline void set_rounding(abi::Rounding rounding) {
  constexpr int modes[] = {FE_TONEAREST, FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
  std::fesetround(modes[static_cast<int>(rounding)]);
}

}  // namespace gpumock::engine
