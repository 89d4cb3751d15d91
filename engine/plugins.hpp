// The two libraries that link LLVM. Each is opened on first use, with its symbols kept apart from
// those of any other LLVM in the process. No function here may be called under the machine's lock.
#pragma once

#include <functional>
#include <span>

#include "device_code/cuda/ptx/syntax.hpp"
#include "device_code/spirv/plain_module.hpp"
#include "engine/abi.hpp"
#include "engine/module.hpp"
#include "engine/plan.hpp"

namespace gpumock::engine {

class ClangPlugin {
 public:
  virtual ClangOutput compile(const ClangSource& source) const = 0;
  // For an AMD GPU. The arguments are those of clang's driver.
  virtual ClangOutput compile_hip(const ClangSource& source) const = 0;

 protected:
  ~ClangPlugin() = default;
};

class LlvmPlugin {
 public:
  struct LoadedCode {
    abi::Entry entry = nullptr;
    void* handle = nullptr;
    std::string problem;
  };

  // Links what front ends have made, and describes it. `lines` are those of one module from SPIR-V.
  virtual Built link(std::span<const std::string_view> bitcodes,
                     std::span<const device_code::spirv::InlinedLines> lines) const = 0;
  // Translates PTX. The first definition is the kernel.
  virtual Built translate(
      std::span<const device_code::cuda::ptx::Definition> definitions) const = 0;
  virtual Built translate_amdgpu(std::span<const std::string_view> bitcodes) const = 0;
  virtual CompiledKernel compile(const KernelRequest& request) const = 0;
  // What object code depends on: the processor and its features.
  virtual const std::string& host() const = 0;
  virtual LoadedCode load(std::string_view object_code) const = 0;
  virtual void unload(void* handle) const = 0;

 protected:
  ~LlvmPlugin() = default;
};

// Each throws Unavailable.
const ClangPlugin& clang_plugin();
const LlvmPlugin& llvm_plugin();

struct Unavailable {
  std::string reason;
};

// Runs `work`, which uses the plugins, on a deep stack. Forks wait meanwhile, since a child could
// never use a compiler that another thread was inside. Returns why it failed, or an empty string.
std::string run_compiler(const std::function<void()>& work);

// Changes whenever the plugins or the libraries that they depend on change.
const std::string& compiler_identity();

}  // namespace gpumock::engine
