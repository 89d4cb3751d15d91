#pragma once

#include <string>
#include <vector>

#include "mock_cuda/driver/function.hpp"
#include "mock_cuda/driver/memory.hpp"

namespace gpumock::cuda {

class Module : public core::Object {
 public:
  using Handle = CUmodule;
  static constexpr core::Kind kind{"CUmodule", "unloaded"};
  static constexpr const char* role = "hmod";
  static constexpr CUresult invalid = CUDA_ERROR_INVALID_HANDLE;

  Module(Context& context, ImagePointer image);
  static Result<Module&> load(Context& context, ImagePointer image);

  Context& context() const { return context_; }
  const std::vector<Ref<Function>>& functions() const { return functions_; }
  // Fails, with no finding, if there is none.
  Result<Function&> function_named(const std::string& name);
  // Answers cuModuleGetGlobal and its kin.
  Result<> give_variable(CUdeviceptr* address, size_t* size, const char* name,
                         bool only_managed) const;

 private:
  Result<> add_variable(const images::Variable& variable);
  void on_death() override;

  Context& context_;
  ImagePointer image_;
  std::vector<Ref<Function>> functions_;
  std::vector<Ref<Function>> device_functions_;  // those that have been asked for
  std::vector<Ref<Memory>> variables_;           // in the image's order
};

// Fills as much of the array as there are items for.
template <typename T>
Result<> give_handles(typename T::Handle* array, unsigned room, const std::vector<Ref<T>>& items) {
  REQUIRE_VALID(array, "the array is null");
  const auto slots = TRY(given_array(array, std::min<size_t>(room, items.size()), "the array"));
  for (size_t i = 0; i < slots.size(); ++i) slots[i] = handle_of(*items[i]);
  return {};
}

// Fails, with no finding, if there is none.
template <typename T>
Result<T&> find_by_name(const std::vector<Ref<T>>& items, const std::string& name) {
  for (const Ref<T>& item : items) {
    if (item->signature().name == name) return *item;
  }
  return Failure{CUDA_ERROR_NOT_FOUND};
}

}  // namespace gpumock::cuda
