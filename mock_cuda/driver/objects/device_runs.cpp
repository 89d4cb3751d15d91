#include "mock_cuda/driver/objects/device_runs.hpp"

#include "core/os/lock.hpp"
#include "engine/ptx_kernel.hpp"
#include "mock_cuda/driver/objects/child_grids.hpp"
#include "mock_cuda/driver/objects/module.hpp"

namespace gpumock::cuda {
namespace {

constexpr core::Kind heap_block_kind{"device heap memory", "freed"};

// Each block is an allocation of its own, so that it has all the checks.
class ContextHeap final : public engine::DeviceHeap {
 public:
  explicit ContextHeap(Context& context) : context_(context) {}

  std::uint64_t allocate(std::size_t bytes) override {
    const core::MachineLock lock;
    const std::size_t taken = core::round_up(std::min(bytes, SIZE_MAX / 2), block_alignment);
    if (bytes == 0 || !context_.is_usable() ||
        !profile().limits.contains(CU_LIMIT_MALLOC_HEAP_SIZE) ||
        used_ + taken > context_.limit_of(CU_LIMIT_MALLOC_HEAP_SIZE))
      return 0;
    Result<Memory&> block = allocate_memory(
        new Memory(heap_block_kind, Location::device, bytes, context_), block_alignment);
    if (!block.ok()) return 0;
    Memory& memory = block.take();
    memory.make_driver_owned();
    used_ += taken;
    return memory.start();
  }

  bool release(std::uint64_t address) override {
    const core::MachineLock lock;
    core::Allocation* block = core::find_allocation(as_host(address));
    if (!block || block->identity().kind != &heap_block_kind || !block->is_live() ||
        block->start() != address)
      return false;
    used_ -= std::min(used_, core::round_up(block->size(), block_alignment));
    block->destroy();
    return true;
  }

 private:
  static constexpr std::size_t block_alignment = 16;

  Context& context_;  // a launch keeps it, through its function
  std::size_t used_ = 0;
};

CUresult code_of(engine::CudaGrid::Failure failure) {
  constexpr CUresult codes[] = {CUDA_ERROR_ILLEGAL_ADDRESS, CUDA_ERROR_MISALIGNED_ADDRESS,
                                CUDA_ERROR_ASSERT,          CUDA_ERROR_LAUNCH_FAILED,
                                CUDA_ERROR_LAUNCH_TIMEOUT,  CUDA_ERROR_LAUNCH_FAILED};
  return codes[static_cast<int>(failure)];
}

std::string why_no_code(const images::Image& image) {
  const std::string file = image.origin.empty() ? "its module" : image.origin;
  if (!image.ptx_problem.empty())
    return fmt::format("gpumock cannot use the PTX in {}: {}", file, image.ptx_problem);
  return fmt::format(
      "{0} has it only as machine code, and gpumock runs only PTX. If you compile it, keep the PTX "
      "with -gencode arch=compute_{1},code=compute_{1}, or for clang --cuda-include-ptx=all. If "
      "not, use a build that has PTX, or "
      "--device-code skip if the test needs no result of it",
      file, architecture());
}

}  // namespace

cuda_hip::Dimensions required_cluster_of(const Function& function) {
  const auto required = [&](CUfunction_attribute axis) {
    return static_cast<unsigned>(function.get(axis));
  };
  return {required(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH),
          required(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT),
          required(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH)};
}

void bind_code(core::Launch& launch, Function& function, const cuda_hip::Dimensions& cluster,
               bool is_cooperative, engine::DeviceRuntime* runtime) {
  if (const auto& program = function.image().program; !function.code && program) {
    if (auto definitions = program->definitions_for(function.signature().name);
        !definitions.empty())
      function.code = std::make_shared<engine::PtxKernel>(program, std::move(definitions));
  }
  if (!function.code) {
    launch.code = engine::refusing_runner(why_no_code(function.image()));
    return;
  }
  for (const std::string& name : function.code->variables()) {
    Memory& memory = function.module().ready_variable(name);
    launch.variables.push_back({.is_memory = true, .memory = memory.place_of(memory.address())});
  }
  Context& context = function.context();
  launch.context = &context;
  if (!context.state.heap) context.state.heap = std::make_shared<ContextHeap>(context);
  engine::CudaGrid grid{{cluster[0], cluster[1], cluster[2]},
                        is_cooperative,
                        function.signature().shared_bytes,
                        static_cast<size_t>(limit(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)),
                        ++context.state.grids,
                        context.state.heap,
                        [&first = context.kernel_error](engine::CudaGrid::Failure failure) {
                          int none = 0;
                          first.compare_exchange_strong(none, code_of(failure));
                        },
                        runtime};
  launch.code = !runtime && function.code->calls_device_runtime()
                    ? parent_runner(function, std::move(grid))
                    : function.code->runner_for(std::move(grid));
}

}  // namespace gpumock::cuda
