// A kernel of a module, and its machine code. It is compiled cheaply at its first launch, and
// optimised once its launches have taken about as long as optimising would.
#pragma once

#include <atomic>
#include <chrono>

#include "core/config/options.hpp"
#include "core/sim/kernel_runner.hpp"
#include "engine/cache.hpp"
#include "engine/cuda_grid.hpp"
#include "engine/plugins.hpp"

namespace gpumock::engine {

using Duration = std::chrono::steady_clock::duration;

struct Variant {
  bool is_optimised = false;
  device_code::Extents tile{};  // the group size that it is specialised for; zeros for any size
  std::string problem;          // why it cannot run
  Plan plan;
  abi::Entry entry = nullptr;
  void* handle = nullptr;
  Variant* next = nullptr;
};

// The reason follows "because".
core::RunResult not_run(const core::Launch& launch, std::string_view reason);

// The current values of the options. Construct it under the machine's lock.
struct KernelOptions {
  Cache cache = Cache::chosen();
  bool has_shadow = core::options().kernel_checks == core::KernelChecks::all;
};

class Kernel final : public core::KernelRunner {
 public:
  Kernel(std::shared_ptr<const Module> module, const device_code::KernelSignature& signature,
         std::size_t sub_group_size, KernelOptions options)
      : module_(std::move(module)),
        signature_(signature),
        sub_group_size_(sub_group_size),
        options_(std::move(options)) {}
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  ~Kernel() override;

  core::RunResult run(const core::Launch& launch) const override { return run(launch, nullptr); }
  core::RunResult run(const core::Launch& launch, const CudaGrid* grid) const;

  const device_code::KernelSignature& signature() const { return signature_; }
  std::size_t sub_group_size() const { return sub_group_size_; }

  const Variant& cheap_variant() const;
  // Null unless that variant has been compiled, and can run. The variant for any tile can take over
  // a group from the cheap one.
  const Variant* optimised_variant(const device_code::Extents& tile) const;
  // Like optimised_variant(), but first compiles the variant if that would pay. The cheap one has
  // just run for `spent`, and would need `expected` for the rest of the launch.
  const Variant* optimise_if_due(const device_code::Extents& tile, Duration spent,
                                 Duration expected) const;

  // How many more launches stay on one thread, because using several has just failed to help.
  mutable std::atomic<int> serial_launches = 0;

 private:
  const Variant* find(bool is_optimised, const device_code::Extents& tile) const;
  const Variant* make(bool is_optimised, const device_code::Extents& tile, bool may_compile) const;

  std::shared_ptr<const Module> module_;
  const device_code::KernelSignature& signature_;
  std::size_t sub_group_size_;
  KernelOptions options_;

  mutable std::atomic<Variant*> variants_ = nullptr;
  mutable std::atomic<Duration::rep> cheap_time_ = 0;   // since one was last optimised
  mutable std::atomic<bool> has_missed_cache_[2] = {};  // for any tile, and for one
};

}  // namespace gpumock::engine
