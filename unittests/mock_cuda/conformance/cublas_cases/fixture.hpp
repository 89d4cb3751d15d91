// What the cases of cuBLAS start from: a handle, and operands whose changes can be shown.
#pragma once
#include <cublasLt.h>
#include <cublas_v2.h>

#include <complex>
#include <map>

#include "support/graph_tools.hpp"

namespace conformance {

using Number = std::complex<double>;
using Bytes = std::vector<char>;

std::string show(cublasStatus_t status);
std::string show(cudaDataType type);

// Besides this, it makes all that set_up() makes.
inline cublasHandle_t h;
void set_up_cublas();

// A real type takes the real part.
Bytes encode(cudaDataType type, const std::vector<Number>& numbers);

// The operands of one call. They hold small whole numbers, so most results are exact, whatever the
// order of the sums. Each has room on both sides of its pointer.
class Operands {
 public:
  explicit Operands(size_t elements = 128) : elements_(elements) {}

  // These return the same pointer for the same name. `first` replaces the first few numbers.
  char* on_device(const std::string& name, cudaDataType type, const Bytes& first = {});
  char* on_host(const std::string& name, cudaDataType type, const Bytes& first = {});
  // An array in device memory with pointers to `count` parts of the operand, the last part first.
  char* pointers_into(const std::string& name, cudaDataType type, size_t count, size_t stride);

  // The status, and for each operand that has changed " name:elements:weighted sum".
  std::string outcome_of(cublasStatus_t status, int digits = 4) const;

  std::string filled_with_nan;  // an operand's name

 private:
  struct Operand {
    cudaDataType type;
    Bytes before;
    Bytes host_bytes;
    CUdeviceptr address;
  };

  Operand& make(const std::string& name, cudaDataType type, const Bytes& first);
  CUdeviceptr upload(const Bytes& bytes);

  size_t elements_;
  size_t uploads_ = 0;
  std::map<std::string, Operand> operands_;
};

}  // namespace conformance
