// An application may round, flush or trap as it likes on its own thread. A device does not follow
// it.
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
