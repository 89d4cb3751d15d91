// A kernel as one context has it (CUfunction), and as a library has it for all (CUkernel).
#pragma once

#include <map>
#include <memory>

#include "cuda_hip/kernel_arguments.hpp"
#include "device_code/cuda/images.hpp"
#include "mock_cuda/driver/objects/context.hpp"

namespace gpumock::engine {
class PtxKernel;
}

namespace gpumock::cuda {

namespace images = device_code::cuda;

class Library;
class Module;

using ImagePointer = std::shared_ptr<const images::Image>;
// The attributes that have been set.
using FunctionSettings = std::map<int, int>;

// What functions and kernels have in common.
class Code : public core::Object {
 public:
  const device_code::KernelSignature& signature() const { return image_->kernels[index_]; }
  size_t index() const { return index_; }
  const images::Image& image() const { return *image_; }
  // Without the parameter types, for a mangled name; otherwise empty.
  const std::string& source_name() const { return source_name_; }

  Result<int> attribute(int which, const FunctionSettings& settings) const;
  Result<> set_attribute(int which, int value, FunctionSettings& settings) const;

 protected:
  Code(const core::Kind& kind, ImagePointer image, size_t index);

 private:
  ImagePointer image_;
  size_t index_;
  std::string source_name_;
};

class Kernel : public Code {
 public:
  KNOWN_BY(CUkernel, "unloaded", "kernel", CUDA_ERROR_INVALID_HANDLE);

  Kernel(Library& library, ImagePointer image, size_t index)
      : Code(kind, std::move(image), index), library_(library) {}

  Library& library() const { return library_; }

  std::map<const Device*, FunctionSettings> settings;

 private:
  Library& library_;
};

class Function : public Code {
 public:
  KNOWN_BY(CUfunction, "unloaded", "the function", CUDA_ERROR_INVALID_HANDLE);

  // What cuLaunchGrid will use.
  struct NextLaunch {
    cuda_hip::Dimensions block{};
    unsigned shared_bytes = 0;
    std::vector<std::byte> arguments;
    size_t argument_bytes = 0;
  };

  Function(Module& module, ImagePointer image, size_t index);

  Module& module() const { return module_; }
  Context& context() const { return *context_; }
  // Its own, over those of its kernel.
  FunctionSettings all_settings() const;
  // For an attribute that exists.
  int get(CUfunction_attribute which) const { return attribute(which, all_settings()).take(); }

  Ref<Kernel> kernel;  // if its module is a library's
  FunctionSettings settings;
  NextLaunch next_launch;
  std::shared_ptr<engine::PtxKernel> code;  // from its first launch on
  bool is_loaded = false;  // loading is lazy: asking for it by name, or launching it, loads it

 private:
  Module& module_;
  Ref<Context> context_;
};

// Launches and occupancy also take a CUkernel, and use its function in `context`.
Result<Function&> lookup_function_or_kernel(CUfunction handle, Context& context);

}  // namespace gpumock::cuda
