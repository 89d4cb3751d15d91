// Sets the default floating-point environment for a scope. The application may have changed its
// thread's rounding, flushing or traps, and that must not affect a kernel.
#pragma once

#include <cfenv>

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

}  // namespace gpumock::engine
