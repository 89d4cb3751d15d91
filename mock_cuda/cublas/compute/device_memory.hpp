// How a running routine reads and writes its operands: each access is checked, and noted in its
// footprint. This needs no lock.
#pragma once

#include <set>

#include "mock_cuda/cublas/compute/operand.hpp"
#include "mock_cuda/driver/abi/for_libraries.hpp"

namespace gpumock::cublas {

// A failure means that the access was a mistake, which the result tells of. It was not made.
class DeviceMemory {
 public:
  // For a routine whose operands are all on the host.
  DeviceMemory() = default;
  DeviceMemory(const core::Launch& launch, const cuda::Reach& reach)
      : launch_(&launch), reach_(&reach) {}

  // Operands mean this member of their batch from now on.
  void select(Index member) { member_ = member; }

  Result<Matrix> load(const Operand& operand);
  Result<Number> load_scalar(const Operand& operand) { return TRY(load(operand))(0); }
  Result<> store(const Operand& operand, const Matrix& values);
  // These move the bytes as they are, for a vector.
  Result<std::vector<std::byte>> load_bits(const Operand& operand);
  Result<> store_bits(const Operand& operand, const std::vector<std::byte>& bits);
  // For memory that a real library may or may not touch.
  Result<> check(const Operand& operand);

  core::RunResult result;

 private:
  // The operand's pointer, as the host sees it and as the race check does.
  struct Target {
    std::byte* bytes = nullptr;
    core::Access access;
  };

  Result<Target> locate(const Operand& operand, bool writes);
  Result<Target> locate(const Operand& operand, const void* pointer, Index member_step,
                        bool writes);
  Result<std::byte*> access(const Operand& operand, core::AccessKind kind);
  Failure report(core::Rule rule, const std::string& message, const core::Object* memory = nullptr);

  const core::Launch* launch_ = nullptr;
  const cuda::Reach* reach_ = nullptr;
  Index member_ = 0;
  std::set<const core::Object*> found_late_;
};

}  // namespace gpumock::cublas
