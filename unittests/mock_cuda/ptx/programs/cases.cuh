// Each case runs in a process of its own, and prints what it has computed.
#pragma once

#include <cstdio>
#include <map>
#include <string>
#include <vector>

std::map<std::string, void (*)()>& all_cases();

#define CASE(name)                                                  \
  static void name();                                               \
  static const bool has_##name = (all_cases()[#name] = name, true); \
  static void name()

// Zeroed device memory.
template <typename T = int>
class Array {
 public:
  explicit Array(size_t size) : size_(size) {
    cudaMalloc(&data_, size * sizeof(T));
    cudaMemset(data_, 0, size * sizeof(T));
  }
  ~Array() { cudaFree(data_); }

  operator T*() const { return data_; }

  void print() const {
    std::vector<T> values(size_);
    if (cudaMemcpy(values.data(), data_, size_ * sizeof(T), cudaMemcpyDeviceToHost) != cudaSuccess)
      return;
    double sum = 0;
    for (size_t i = 0; i < size_; ++i) sum += static_cast<double>(values[i]) * (i % 13 + 1);
    std::printf("first %.0f, last %.0f, weighted sum %.0f\n", double(values.front()),
                double(values.back()), sum);
  }

 private:
  T* data_ = nullptr;
  size_t size_;
};

__device__ inline int global_id() { return blockIdx.x * blockDim.x + threadIdx.x; }
