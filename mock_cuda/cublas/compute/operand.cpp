#include "mock_cuda/cublas/compute/operand.hpp"

#include <cstring>

namespace gpumock::cublas {

Operand Operand::under(int operation) const {
  if (operation == CUBLAS_OP_N) return *this;
  return adjoint(operation == CUBLAS_OP_C ? Symmetry::hermitian : Symmetry::symmetric);
}

Operand Operand::adjoint(Symmetry kind) const {
  Operand changed = *this;
  changed.is_transposed = !is_transposed;
  changed.is_conjugated = is_conjugated != (kind == Symmetry::hermitian);
  return changed;
}

Operand Operand::half(int fill_mode, Symmetry kind) const {
  Operand changed = *this;
  (fill_mode == CUBLAS_FILL_MODE_UPPER ? changed.stored.below : changed.stored.above) = 0;
  if (storage == Storage::band) changed.origin = changed.stored.above;
  changed.symmetry = kind;
  return changed;
}

Operand Operand::triangle(int fill_mode, int diagonal) const {
  Operand changed = half(fill_mode, Symmetry::none);
  changed.has_unit_diagonal = diagonal == CUBLAS_DIAG_UNIT;
  if (changed.has_unit_diagonal)
    (fill_mode == CUBLAS_FILL_MODE_UPPER ? changed.stored.below : changed.stored.above) = -1;
  return changed;
}

Operand Operand::every(Index step) const {
  Operand changed = *this;
  changed.batch_step = step;
  return changed;
}

Operand matrix(const char* name, Pointer pointer, Index rows, Index columns, Index leading) {
  return {.name = name, .pointer = pointer, .stored = {rows, columns}, .column_step = leading};
}

Operand vector(const char* name, Pointer pointer, Index size, Index increment) {
  Operand operand{.name = name, .pointer = pointer, .stored = {size, 1}, .row_step = increment};
  if (increment < 0 && size > 0 && __builtin_mul_overflow(1 - size, increment, &operand.origin))
    operand.origin = INT64_MAX;
  return operand;
}

// Each column lies one row higher than the one before.
Operand band_matrix(const char* name, Pointer pointer, const Band& band, Index leading) {
  return {.name = name,
          .pointer = pointer,
          .stored = band,
          .storage = Storage::band,
          .origin = band.above,
          .column_step = leading - 1};
}

Operand packed_matrix(const char* name, Pointer pointer, Index size) {
  return {.name = name, .pointer = pointer, .stored = {size, size}, .storage = Storage::packed};
}

Operand constant(double value) {
  Operand operand = vector("a constant", Pointer().as(CUDA_R_64F), 1);
  operand.on_host = std::make_shared<std::vector<std::byte>>(sizeof value);
  std::memcpy(operand.on_host->data(), &value, sizeof value);
  return operand;
}

}  // namespace gpumock::cublas
