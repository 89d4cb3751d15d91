// A kernel of a module that has PTX. It is translated at its first launch.
#pragma once

#include <mutex>

#include "device_code/cuda/ptx/program.hpp"
#include "engine/cuda_grid.hpp"
#include "engine/run/kernel.hpp"

namespace gpumock::engine {

class PtxKernel : public std::enable_shared_from_this<PtxKernel> {
 public:
  // `definitions` are the program's for this kernel. It needs the machine's lock.
  PtxKernel(std::shared_ptr<const device_code::cuda::ptx::Program> program,
            std::vector<device_code::cuda::ptx::Definition> definitions)
      : program_(std::move(program)), definitions_(std::move(definitions)) {}

  // The names of the module variables that a launch must be given, in this order.
  std::vector<std::string> variables() const;
  // If so, CudaGrid::runtime must be set for each launch.
  bool calls_device_runtime() const;
  std::shared_ptr<core::KernelRunner> runner_for(CudaGrid grid);

 private:
  class Runner;

  void translate();

  std::shared_ptr<const device_code::cuda::ptx::Program> program_;
  std::vector<device_code::cuda::ptx::Definition> definitions_;
  KernelOptions options_;

  std::atomic<bool> is_translated_ = false;
  std::mutex mutex_;
  std::string problem_;
  std::optional<Kernel> kernel_;
};

// For a kernel that has no code that could run. The reason follows "because".
std::shared_ptr<core::KernelRunner> refusing_runner(std::string reason);

}  // namespace gpumock::engine
