#include "mock_cuda/driver/objects/child_grids.hpp"

#include <cstring>
#include <map>
#include <set>

#include "core/os/lock.hpp"
#include "engine/ptx_kernel.hpp"
#include "mock_cuda/driver/objects/device_runs.hpp"
#include "mock_cuda/driver/objects/launch_shape.hpp"
#include "mock_cuda/driver/objects/module.hpp"

namespace gpumock::cuda {
namespace {

using engine::abi::RuntimeCall;

constexpr core::Kind runtime_memory_kind{"memory of the device runtime", "used up"};
constexpr std::uint64_t tail_launch_stream = 3;
constexpr std::uint64_t any_device_handle = 0x10;

struct DeviceError {
  std::uint64_t code;
  const char* name;
  const char* text;
};

// Those that its functions return here.
constexpr DeviceError device_errors[] = {
    {0, "cudaSuccess", "no error"},
    {1, "cudaErrorInvalidValue", "invalid argument"},
    {2, "cudaErrorMemoryAllocation", "out of memory"},
    {9, "cudaErrorInvalidConfiguration", "invalid configuration argument"},
    {69, "cudaErrorLaunchPendingCountExceeded",
     "launch failed because launch would exceed cudaLimitDevRuntimePendingLaunchCount"},
    {98, "cudaErrorInvalidDeviceFunction", "invalid device function"},
    {912, "cudaErrorInvalidClusterSize",
     "a kernel launch error has occurred due to cluster misconfiguration"}};
enum DeviceCode : std::uint16_t {
  device_success,
  bad_device_value,
  heap_is_full,
  bad_configuration = 9,
  too_many_pending = 69,
  bad_device_function = 98,
  bad_cluster = 912
};

// A kernel's own copies are children too, and so have all the checks.
constexpr std::string_view copy_ptx = R"(.version 6.0
  .target sm_50
  .address_size 64
  .file 1 "<device runtime>"
  .entry cudaMemcpyAsync(.param .u64 to, .param .u64 from, .param .u64 size) {
    .reg .b64 at, end, source; .reg .b8 byte; .reg .pred is_done;
    .loc 1 1 0
    ld.param.u64 at, [to]; ld.param.u64 source, [from]; ld.param.u64 end, [size]; add.u64 end, end, at;
    next: ld.u8 byte, [source]; st.u8 [at], byte; add.u64 at, at, 1; add.u64 source, source, 1;
    setp.eq.u64 is_done, at, end; @!is_done bra next;
  })";

std::shared_ptr<engine::PtxKernel> make_copy_kernel() {
  const auto program = images::load(std::as_bytes(std::span(copy_ptx)), {}).image.program;
  return std::make_shared<engine::PtxKernel>(program, program->definitions_for("cudaMemcpyAsync"));
}

// A parent cannot wait for its children, so they may all start when it has ended. Each runs with
// its own descendants before the next, and tail launches run last.
class Family final : public core::UnfinishedRun, public engine::DeviceRuntime {
 public:
  Family(const Function& parent, engine::CudaGrid root, const core::Launch& launch)
      : module_(parent.module()),
        program_(*parent.image().program),
        root_(std::move(root)),
        task_(launch.running_task),
        pools_(launch.pools.get()),
        conditions_(launch.conditions) {}

  void start(std::shared_ptr<core::KernelRunner> runner, const core::Launch& launch) {
    runner_ = std::move(runner);
    last_errors_.clear();
    take(runner_->run(launch));
  }

  bool is_stuck() const override { return waiting_ && waiting_->is_stuck(); }

  bool resume() override {
    if (waiting_ && waiting_->resume()) take(waiting_->conclude());
    return run_children();
  }

  bool run_children() {
    while (!waiting_ && !total_.has_failed && !pending_.empty()) {
      const Child next = pending_.back();
      pending_.pop_back();
      next.function ? bind_kernel(next) : bind_copy(next);
      start(child_.code, child_);
    }
    return !waiting_;
  }

  core::RunResult conclude() override {
    if (waiting_) take(waiting_->conclude());
    const core::MachineLock lock;
    child_ = {};
    for (const auto& [address, memory] : std::exchange(blocks_, {})) memory->destroy();
    return std::move(total_);
  }

  std::uint64_t call(std::size_t block, std::size_t thread, RuntimeCall function,
                     const Words& words) override {
    const std::pair caller{block, thread};
    const auto outcome = [&](DeviceCode code) -> std::uint64_t {
      return code == device_success ? 0 : last_errors_[caller] = code;
    };
    switch (function) {
      case RuntimeCall::get_parameter_buffer: {
        const std::uint64_t parameters = configure(words);
        if (parameters == 0)
          outcome(refuse(bad_device_function, "what is no kernel of its module"));
        return parameters;
      }
      case RuntimeCall::launch:
        if (const DeviceCode code = submit(words[0], words[1]); code != device_success) {
          with_unread_refusal_.insert(caller);
          return outcome(code);
        }
        return 0;
      case RuntimeCall::allocate: {
        const std::uint64_t address = root_.heap->allocate(words[0]);
        if (address == 0) outcome(words[0] == 0 ? bad_device_value : heap_is_full);
        return address;
      }
      case RuntimeCall::copy:
        if (words[2] != 0) queue({.operands = words}, words[3]);
        return 0;
      case RuntimeCall::make_handle:
        return any_device_handle;
      case RuntimeCall::take_error:
        with_unread_refusal_.erase(caller);
        return std::exchange(last_errors_[caller], 0);
      case RuntimeCall::peek_at_error:
        with_unread_refusal_.erase(caller);
        return last_errors_[caller];
      default:
        return describe_error(words[0], function == RuntimeCall::error_name);
    }
  }

 private:
  struct Child {
    Function* function = nullptr;
    cuda_hip::Dimensions grid{};
    cuda_hip::Dimensions block{};
    std::size_t shared_bytes = 0;
    std::uint64_t parameters = 0;
    Words operands{};  // of a copy, which has no function
  };

  std::uint64_t make_block(std::size_t bytes) {
    Result<Memory&> made = allocate_memory(
        new Memory(runtime_memory_kind, Location::device, bytes, module_.context()), 64);
    if (!made.ok()) throw std::bad_alloc();
    Memory& memory = made.take();
    memory.make_driver_owned();
    memory.define_contents();
    blocks_.emplace(memory.start(), &memory);
    return memory.start();
  }

  std::byte* bytes_of_block(std::uint64_t address) const {
    return blocks_.at(address)->place_of(as_host(address)).bytes();
  }

  std::uint64_t describe_error(std::uint64_t code, bool by_name) {
    const auto* error = std::ranges::find(device_errors, code, &DeviceError::code);
    const bool is_known = error != std::end(device_errors);
    if (!is_known)
      warn(core::Rule::unsupported_call,
           fmt::format("in a kernel, gpumock has no name or text for error {}", code));
    const std::string_view text = !is_known ? "unrecognized error code"
                                  : by_name ? error->name
                                            : error->text;
    const auto [found, is_new] = texts_.try_emplace(text);
    if (is_new) {
      const core::MachineLock lock;
      found->second = make_block(text.size() + 1);
      std::memcpy(bytes_of_block(found->second), text.data(), text.size() + 1);
    }
    return found->second;
  }

  std::uint64_t configure(const Words& words) {
    const auto extents_at = [&](std::size_t at) {
      return cuda_hip::Dimensions{static_cast<unsigned>(words[at]),
                                  static_cast<unsigned>(words[at] >> 32),
                                  static_cast<unsigned>(words[at + 1])};
    };
    const core::MachineLock lock;
    const std::string* name = program_.kernel_at(words[0]);
    Result<Function&> function = module_.function_named(name ? *name : "");
    if (!function.ok() || !module_.is_live()) return 0;
    Child child{&function.take(), extents_at(1), extents_at(3), words[5]};
    child.parameters =
        make_block(std::max<std::size_t>(child.function->signature().parameter_bytes(), 1));
    configured_[child.parameters] = child;
    return child.parameters;
  }

  void warn(core::Rule rule, std::string message) {
    if (total_.mishaps.empty() || total_.mishaps.back().message != message) {
      total_.mishaps.push_back({rule, std::move(message)});
    } else {
      ++total_.mishaps.back().count;
    }
  }

  DeviceCode refuse(DeviceCode code, std::string_view what) {
    warn(core::Rule::invalid_call,
         fmt::format("a kernel launches {}, which is {}", what,
                     std::ranges::find(device_errors, code, &DeviceError::code)->name));
    return code;
  }

  DeviceCode check(const Child& child) {
    const auto refuse_child = [&](DeviceCode code) {
      return refuse(code,
                    fmt::format("{} with a grid of {}, a block of {} and {} bytes of shared memory",
                                child.function->describe(), cuda_hip::text_of(child.grid),
                                cuda_hip::text_of(child.block), child.shared_bytes));
    };
    if (const auto problem =
            find_problem({*child.function, child.grid, child.block,
                          required_cluster_of(*child.function), child.shared_bytes}))
      return refuse_child(problem->code == CUDA_ERROR_INVALID_CLUSTER_SIZE ? bad_cluster
                                                                           : bad_configuration);
    constexpr CUlimit most_pending = CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT;
    if (profile().limits.contains(most_pending) &&
        pending_.size() + submitted_.size() + tails_.size() >=
            module_.context().limit_of(most_pending))
      return refuse_child(too_many_pending);
    return device_success;
  }

  DeviceCode submit(std::uint64_t parameters, std::uint64_t stream) {
    const auto entry = configured_.extract(parameters);
    if (!entry) return bad_device_value;
    const core::MachineLock lock;
    const DeviceCode code = check(entry.mapped());
    if (code == device_success) queue(entry.mapped(), stream);
    return code;
  }

  void queue(const Child& child, std::uint64_t stream) {
    (stream == tail_launch_stream ? tails_ : submitted_).push_back(child);
  }

  void report_unread_refusals() {
    const std::size_t count = std::exchange(with_unread_refusal_, {}).size();
    if (count == 0) return;
    const core::MachineLock lock;
    core::raise(core::Rule::invalid_call,
                "a child kernel did not run, and the thread that launched it never read the error",
                {{"parent launched at", task_->activity()->origin}}, count, core::Severity::error);
  }

  void take(core::RunResult result) {
    waiting_ = std::move(result.rest);
    if (waiting_) return;
    if (!result.has_failed) report_unread_refusals();
    std::ranges::move(result.footprint, std::back_inserter(total_.footprint));
    std::ranges::move(result.mishaps, std::back_inserter(total_.mishaps));
    total_.has_failed |= result.has_failed;
    total_.has_followed_undefined_bytes = result.has_followed_undefined_bytes;
    total_.has_polled_host |= result.has_polled_host;
    for (std::vector<Child>* children : {&tails_, &submitted_}) {
      pending_.insert(pending_.end(), children->rbegin(), children->rend());
      children->clear();
    }
  }

  void bind_copy(const Child& child) {
    const core::MachineLock lock;
    child_ = {.kernel = "cudaMemcpyAsync", .running_task = task_, .pools = pools_};
    for (const std::uint64_t& operand : std::span(child.operands).first(3)) {
      const auto bytes = std::as_bytes(std::span(&operand, 1));
      child_.arguments.push_back({.bytes = {bytes.begin(), bytes.end()}, .is_value = true});
    }
    if (!copy_kernel_) copy_kernel_ = make_copy_kernel();
    child_.code = copy_kernel_->runner_for({.on_failure = root_.on_failure});
  }

  void bind_kernel(const Child& child) {
    const core::MachineLock lock;
    child_ = {.kernel = child.function->signature().name,
              .geometry = cuda_hip::geometry_of_grid(child.grid, child.block),
              .source_name = child.function->source_name(),
              .shared_bytes = child.shared_bytes,
              .running_task = task_,
              .pools = pools_,
              .conditions = conditions_};
    const std::byte* bytes = bytes_of_block(child.parameters);
    for (const device_code::Parameter& parameter : child.function->signature().parameters) {
      child_.arguments.push_back(
          {.bytes = {bytes + parameter.offset, bytes + parameter.offset + parameter.size},
           .is_value = true});
    }
    blocks_.extract(child.parameters).mapped()->destroy();
    bind_code(child_, *child.function, required_cluster_of(*child.function), false, this);
  }

  Module& module_;
  const images::ptx::Program& program_;
  engine::CudaGrid root_;
  core::Task* task_;
  core::PoolView* pools_;
  std::shared_ptr<core::Conditions> conditions_;
  core::RunResult total_;

  std::map<std::uint64_t, Ref<Memory>> blocks_;
  std::map<std::string_view, std::uint64_t> texts_;
  std::shared_ptr<engine::PtxKernel> copy_kernel_;
  std::map<std::uint64_t, Child> configured_;  // by their parameter buffers
  std::vector<Child> pending_;                 // the last is next

  // Of the grid that is running.
  core::Launch child_;
  std::shared_ptr<core::KernelRunner> runner_;
  std::unique_ptr<core::UnfinishedRun> waiting_;
  std::map<std::pair<std::size_t, std::size_t>, std::uint64_t> last_errors_;
  std::set<std::pair<std::size_t, std::size_t>> with_unread_refusal_;
  std::vector<Child> submitted_;
  std::vector<Child> tails_;
};

class ParentRunner final : public core::KernelRunner {
 public:
  ParentRunner(Function& function, engine::CudaGrid grid)
      : function_(function), code_(function.code), grid_(std::move(grid)) {}

  core::RunResult run(const core::Launch& launch) const override {
    auto family = std::make_unique<Family>(function_, grid_, launch);
    engine::CudaGrid grid = grid_;
    grid.runtime = family.get();
    family->start(code_->runner_for(std::move(grid)), launch);
    if (family->run_children()) return family->conclude();
    return {.rest = std::move(family)};
  }

 private:
  const Function& function_;
  std::shared_ptr<engine::PtxKernel> code_;
  engine::CudaGrid grid_;
};

}  // namespace

std::shared_ptr<core::KernelRunner> parent_runner(Function& function, engine::CudaGrid grid) {
  return std::make_shared<ParentRunner>(function, std::move(grid));
}

}  // namespace gpumock::cuda
