// A library is code for every context. It becomes a module in each one on first use.
#pragma once

#include "mock_cuda/driver/objects/module.hpp"

namespace gpumock::cuda {

class Library : public core::Object {
 public:
  KNOWN_BY(CUlibrary, "unloaded", "library", CUDA_ERROR_INVALID_HANDLE);

  explicit Library(images::Outcome outcome);
  ~Library() override;

  // The driver loads lazily, so a bad image fails here rather than when the library is made.
  Result<const images::Image&> image() const;
  // Each is made on first need.
  Kernel& kernel(size_t index);
  Result<Module&> module_in(Context& context);
  // Of those that are live. There must be one.
  Module& oldest_module() const;
  std::vector<Ref<Context>> contexts() const;

 private:
  void on_death() override;

  int load_code_;
  std::string load_error_;
  ImagePointer image_;
  std::map<size_t, Ref<Kernel>> kernels_;
  std::vector<Ref<Module>> modules_;
};

Result<Function&> function_of(const Kernel& kernel, Context& context);

}  // namespace gpumock::cuda
