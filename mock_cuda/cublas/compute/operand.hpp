// Where the elements of a matrix, a vector or a scalar lie, and how a routine is to see them.
#pragma once

#include <memory>
#include <vector>

#include "mock_cuda/cublas/compute/element_type.hpp"
#include "mock_cuda/cublas/compute/matrix.hpp"

namespace gpumock::cublas {

enum class Symmetry : std::uint8_t { none, symmetric, hermitian };
enum class Storage : std::uint8_t { full, band, packed };

struct Operand {
  const char* name = nullptr;  // the parameter's
  Pointer pointer;

  Band stored;  // the elements that are in memory
  Storage storage = Storage::full;
  // These count elements.
  Index origin = 0;
  Index row_step = 1;
  Index column_step = 0;
  Index batch_step = 0;

  Symmetry symmetry = Symmetry::none;  // how the other half follows from the stored one
  bool has_unit_diagonal = false;      // which is not stored
  bool is_transposed = false;
  bool is_conjugated = false;

  // For scalars in host memory, a copy from the time of the call.
  std::shared_ptr<std::vector<std::byte>> on_host;
  bool is_result = false;  // the call waits, and copies it back

  Index rows() const { return is_transposed ? stored.columns : stored.rows; }
  Index columns() const { return is_transposed ? stored.rows : stored.columns; }

  // Each gives a changed copy. The integers are cuBLAS's enums, which have been checked.
  Operand under(int operation) const;
  Operand adjoint(Symmetry kind) const;  // transposed, and conjugated if that is hermitian
  Operand half(int fill_mode, Symmetry kind) const;
  Operand triangle(int fill_mode, int diagonal) const;
  Operand every(Index step) const;
};

Operand matrix(const char* name, Pointer pointer, Index rows, Index columns, Index leading);
// With a negative increment it begins at its end.
Operand vector(const char* name, Pointer pointer, Index size, Index increment = 1);
Operand band_matrix(const char* name, Pointer pointer, const Band& band, Index leading);
// It must be made a half or a triangle.
Operand packed_matrix(const char* name, Pointer pointer, Index size);
Operand constant(double value);

}  // namespace gpumock::cublas
