// The product of two square matrices of floats.
#pragma once

#include <cstddef>

namespace gpumock::bench {

// A process must keep to one size.
void cublas_product(std::size_t side);
void blis_product(std::size_t side);

}  // namespace gpumock::bench
