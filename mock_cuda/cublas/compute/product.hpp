// The two formulas that most routines are.
#pragma once

#include "mock_cuda/cublas/compute/device_memory.hpp"

namespace gpumock::cublas {

// C = alpha A B + beta C
struct Product {
  Operand alpha, a, b, beta, c;
  // Whether A and B are left unread if alpha is 0. A GPU does so only in some routines.
  bool spares_factors = false;
  // For the updates of rank 2k, which add the adjoint of alpha A B as well.
  Symmetry doubled = Symmetry::none;

  std::vector<Operand> operands() const { return {alpha, a, b, beta, c}; }
  // alpha may have a number for each row. C is not read if beta is 0.
  Result<Matrix> evaluate(DeviceMemory& memory) const;
  Result<> operator()(DeviceMemory& memory) const;
};

// C = alpha A + beta B
struct Sum {
  Operand alpha, a, beta, b, c;

  std::vector<Operand> operands() const { return {alpha, a, beta, b, c}; }
  Result<> operator()(DeviceMemory& memory) const;
};

// Adds factor times operand, which it does not read if the factor is 0.
Result<> add_scaled(DeviceMemory& memory, Matrix& sum, const Operand& factor,
                    const Operand& operand);

}  // namespace gpumock::cublas
