#include <gpumock/gtest.hpp>

__global__ void fill(float* values, float value) { values[threadIdx.x] = value; }

using Kernels = gpumock::FakeTest;

TEST_F(Kernels, SpiesSeeOverloadedAndRenamedFunctions) {
  GPUMOCK_SPY(allocate, cudaMalloc);
  GPUMOCK_SPY(allocate_later, cudaMallocAsync);
  GPUMOCK_SPY(create, cudaEventCreate);
  EXPECT_CALL(allocate, Call(testing::_, 64));
  EXPECT_CALL(allocate_later, Call).WillOnce(testing::Return(cudaErrorMemoryAllocation));
  EXPECT_CALL(create, Call).WillOnce(testing::Return(cudaErrorInvalidValue));
  float* values = nullptr;
  cudaEvent_t event = nullptr;
  EXPECT_EQ(cudaMallocAsync(&values, 32, nullptr), cudaErrorMemoryAllocation);
  EXPECT_EQ(cudaEventCreate(&event), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMalloc(&values, 64), cudaSuccess);
  cudaFree(values);
}

TEST_F(Kernels, HaveStandIns) {
  gpumock::stand_in("fill", [](const gpumock::Launch&, std::span<float> values, float value) {
    values[0] = value;
  });
  float* values = nullptr;
  cudaMallocManaged(&values, sizeof(float));
  fill<<<1, 1>>>(values, 7);
  cudaDeviceSynchronize();
  EXPECT_EQ(*values, 7);
  EXPECT_THAT(gpumock::launches(), testing::ElementsAre(gpumock::HasArgument(1, 7.0F)));
  cudaFree(values);
}
