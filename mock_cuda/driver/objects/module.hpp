#pragma once

#include <deque>
#include <map>
#include <string>

#include "cuda_hip/module_variable.hpp"
#include "mock_cuda/driver/objects/function.hpp"
#include "mock_cuda/driver/objects/memory.hpp"

namespace gpumock::cuda {

class Module : public core::Object {
 public:
  KNOWN_BY(CUmodule, "unloaded", "hmod", CUDA_ERROR_INVALID_HANDLE);

  Module(Context& context, ImagePointer image, Library* library);
  ~Module() override;
  static Result<Module&> load(Context& context, ImagePointer image, Library* library = nullptr);

  Context& context() const { return context_; }
  size_t function_count() const { return image_->kernels.size(); }
  // Each is made on first need, since an image may have many thousands.
  Function& function(size_t index);
  // Fails, with no finding, if there is none.
  Result<Function&> function_named(const std::string& name);
  // Answers cuModuleGetGlobal and its kin. Releases the lock meanwhile.
  Result<> give_variable(CUdeviceptr* address, size_t* size, const char* name, bool only_managed);

  // For a launch. A managed variable of a library is one for all its contexts.
  Memory& ready_variable(const std::string& name);

 private:
  cuda_hip::ModuleVariable* find_variable(const std::string& name);
  Result<> add_variable(const device_code::Variable& variable);
  void on_death() override;

  Context& context_;
  ImagePointer image_;
  Library* library_;
  std::map<size_t, Ref<Function>> functions_;
  std::map<std::string, Ref<Function>> device_functions_;
  std::deque<cuda_hip::ModuleVariable> variables_;  // in the image's order
  std::unordered_map<std::string_view, cuda_hip::ModuleVariable*> variables_by_name_;
};

// Fills as much of the array as there are items for.
template <typename Handle, typename ItemAt>
Result<> give_handles(Handle* array, unsigned room, size_t count, ItemAt item_at) {
  REQUIRE_VALID(array, "the array is null");
  const auto slots = TRY(given_array(array, std::min<size_t>(room, count), "the array"));
  for (size_t i = 0; i < slots.size(); ++i) slots[i] = handle_of(item_at(i));
  return {};
}

}  // namespace gpumock::cuda
