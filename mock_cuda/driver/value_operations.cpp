#include "mock_cuda/driver/value_operations.hpp"

#include <thread>

#include "core/config/options.hpp"
#include "core/os/lock.hpp"
#include "core/os/sanitizers.hpp"
#include "core/sim/executor.hpp"
#include "mock_cuda/driver/entry_points.hpp"
#include "mock_cuda/driver/memory.hpp"
#include "mock_cuda/driver/stream.hpp"

namespace gpumock::cuda {
namespace {

constexpr unsigned max_operations_in_batch = 255;
constexpr unsigned wait_comparison_mask = 3;
constexpr std::chrono::microseconds value_poll_interval{200};

std::uint64_t times_abandoned = 0;

Result<core::Place> resolve_word(CUdeviceptr address, size_t size, bool for_graph) {
  REQUIRE_VALID(address % size == 0, "addr is {:#x}, which is not aligned to {}", address, size);
  Operand word = TRY(resolve_device(address, size, for_graph, "addr"));
  REQUIRE_VALID(word.location() != Location::managed, "addr is managed memory");
  return std::move(word.place);
}

template <typename Word>
bool satisfies(Word found, Word value, unsigned comparison) {
  switch (comparison) {
    case CU_STREAM_WAIT_VALUE_EQ:
      return found == value;
    case CU_STREAM_WAIT_VALUE_AND:
      return (found & value) != 0;
    case CU_STREAM_WAIT_VALUE_NOR:
      return static_cast<Word>(~(found | value)) != 0;
    default:
      // Counters wrap around.
      return static_cast<std::make_signed_t<Word>>(found - value) >= 0;
  }
}

// The host may write the word without a call, so it has to be polled.
template <typename Word>
void await_value(Memory& memory, CUdeviceptr address, Word value, unsigned comparison) {
  const std::uint64_t abandoned_before = core::with_lock([] { return times_abandoned; });
  for (;; std::this_thread::sleep_for(value_poll_interval)) {
    const core::MachineLock lock;
    if (times_abandoned != abandoned_before) return;
    const auto* word = reinterpret_cast<const Word*>(memory.place_of(as_host(address)).bytes());
    if (satisfies(__atomic_load_n(word, __ATOMIC_ACQUIRE), value, comparison)) {
      core::note_acquiring_load(word);
      // What comes next follows the command that wrote it, whichever that was.
      return core::Timeline::learn_users_of(memory);
    }
    // The command that writes it may be one that the schedule has put off.
    if (core::options().schedule != core::Schedule::manual) core::executor().run_all();
    // Or a kernel that did not run.
    if (memory.has_unknown_contents) return core::Timeline::learn_users_of(memory);
  }
}

template <typename Word>
Result<core::Command> wait_command(CUdeviceptr address, Word value, unsigned flags,
                                   bool for_graph) {
  REQUIRE_VALID((flags & ~(wait_comparison_mask | CU_STREAM_WAIT_VALUE_FLUSH)) == 0,
                "flags is {:#x}", flags);
  REQUIRE((flags & CU_STREAM_WAIT_VALUE_FLUSH) == 0, CUDA_ERROR_NOT_SUPPORTED,
          "the device cannot flush remote writes");
  const core::Place word = TRY(resolve_word(address, sizeof value, for_graph));
  Memory* memory = Operand{word}.memory();
  return core::Command{
      core::HostCall{[=] { await_value(*memory, address, value, flags); }, /*only_polls=*/true},
      {memory}};
}

template <typename Word>
Result<core::Command> write_command(CUdeviceptr address, Word value, unsigned flags,
                                    bool for_graph) {
  REQUIRE_VALID(flags == 0, "flags is {:#x}", flags);
  const auto bytes = std::as_bytes(std::span(&value, 1));
  core::Place word = TRY(resolve_word(address, sizeof value, for_graph));
  if (Operand{word}.is_on_host()) {
    // A host that spins on the word learns what has finished, just as from a host function.
    const auto store = [=] {
      core::note_releasing_store(as_host(address));
      __atomic_store_n(static_cast<Word*>(as_host(address)), value, __ATOMIC_RELEASE);
    };
    return core::Command{core::HostCall{store}, {word.owner}};
  }
  return core::Command{core::Fill{std::move(word), {sizeof value}, {bytes.begin(), bytes.end()}}};
}

Result<core::Command> command_for(const CUstreamBatchMemOpParams& operation, bool for_graph) {
  const auto& wait = operation.waitValue;
  const auto& write = operation.writeValue;
  switch (number(operation.operation)) {
    case CU_STREAM_MEM_OP_WAIT_VALUE_32:
      return wait_command(wait.address, wait.value, wait.flags, for_graph);
    case CU_STREAM_MEM_OP_WAIT_VALUE_64:
      return wait_command(wait.address, wait.value64, wait.flags, for_graph);
    case CU_STREAM_MEM_OP_WRITE_VALUE_32:
      return write_command(write.address, write.value, write.flags, for_graph);
    case CU_STREAM_MEM_OP_WRITE_VALUE_64:
      return write_command(write.address, write.value64, write.flags, for_graph);
    case CU_STREAM_MEM_OP_BARRIER:
      return core::Command{};
    case CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES:
      return core::reject(Rule::invalid_call, CUDA_ERROR_NOT_SUPPORTED,
                          "the device cannot flush remote writes");
    default:
      return reject_value("operation", number(operation.operation));
  }
}

// A write's parameters have the same layout as a wait's.
Result<> add_operation(CUstream stream, CUstreamBatchMemOpType type, CUdeviceptr address,
                       cuuint64_t value, unsigned flags) {
  CUstreamBatchMemOpParams operation{.pad = {}};
  operation.waitValue.operation = type;
  operation.waitValue.address = address;
  operation.waitValue.value64 = value;
  operation.waitValue.flags = flags;
  return stream_batch_mem_op(stream, 1, &operation, 0);
}

}  // namespace

void abandon_value_waits() { ++times_abandoned; }

Result<core::Work> value_work(const CUDA_BATCH_MEM_OP_NODE_PARAMS_v2& parameters, bool for_graph) {
  REQUIRE_VALID(parameters.flags == 0, "flags is {}, but must be 0", parameters.flags);
  REQUIRE_VALID(parameters.count <= max_operations_in_batch, "count is {}, but the most is {}",
                parameters.count, max_operations_in_batch);
  const auto list = TRY(given_array(parameters.paramArray, parameters.count, "paramArray"));
  core::Commands commands;
  for (const auto& operation : list) commands.push_back(TRY(command_for(operation, for_graph)));
  return core::make_work(
      core::WorkType::value_operations, std::move(commands),
      ValueOperations{parameters.ctx, std::make_shared<std::vector<CUstreamBatchMemOpParams>>(
                                          list.begin(), list.end())});
}

Result<> stream_batch_mem_op(CUstream handle, unsigned count, CUstreamBatchMemOpParams* operations,
                             unsigned flags) {
  Stream& stream = TRY(use_stream(handle, StreamUse::record));
  core::Work work = TRY(value_work({handle_of(stream.context()), count, operations, flags},
                                   stream.capture() != nullptr));
  if (count > 0) stream.add(std::move(work));
  return {};
}

Result<> stream_write_value32(CUstream stream, CUdeviceptr address, cuuint32_t value,
                              unsigned flags) {
  return add_operation(stream, CU_STREAM_MEM_OP_WRITE_VALUE_32, address, value, flags);
}

Result<> stream_write_value64(CUstream stream, CUdeviceptr address, cuuint64_t value,
                              unsigned flags) {
  return add_operation(stream, CU_STREAM_MEM_OP_WRITE_VALUE_64, address, value, flags);
}

Result<> stream_wait_value32(CUstream stream, CUdeviceptr address, cuuint32_t value,
                             unsigned flags) {
  return add_operation(stream, CU_STREAM_MEM_OP_WAIT_VALUE_32, address, value, flags);
}

Result<> stream_wait_value64(CUstream stream, CUdeviceptr address, cuuint64_t value,
                             unsigned flags) {
  return add_operation(stream, CU_STREAM_MEM_OP_WAIT_VALUE_64, address, value, flags);
}

}  // namespace gpumock::cuda
