// The attributes that streams, launches and kernel nodes have in common.
#pragma once

#include <initializer_list>
#include <map>

#include "mock_cuda/driver/cuda.hpp"

namespace gpumock::cuda {

class LaunchAttributes {
 public:
  // The default, if it has not been set.
  CUlaunchAttributeValue get(int id) const;
  // Checks the ranges that hold wherever the attribute is used.
  Result<> set(int id, CUlaunchAttributeValue value);

  int priority() const { return get(CU_LAUNCH_ATTRIBUTE_PRIORITY).priority; }
  void set_priority(int priority);
  bool is_cooperative() const { return get(CU_LAUNCH_ATTRIBUTE_COOPERATIVE).cooperative != 0; }

 private:
  std::map<int, CUlaunchAttributeValue> values_;
};

Result<> require_one_of(int id, std::initializer_list<int> ids);

}  // namespace gpumock::cuda
