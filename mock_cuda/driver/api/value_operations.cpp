#include "mock_cuda/driver/api/value_operations.hpp"

#include "cuda_hip/value_operations.hpp"
#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/objects/stream.hpp"

namespace gpumock::cuda {
namespace {

constexpr unsigned max_operations_in_batch = 255;
constexpr unsigned wait_comparison_mask = 3;

template <typename Word>
Result<core::Command> wait_command(CUdeviceptr address, Word value, unsigned flags,
                                   bool for_graph) {
  REQUIRE_VALID((flags & ~(wait_comparison_mask | CU_STREAM_WAIT_VALUE_FLUSH)) == 0,
                "flags is {:#x}", flags);
  REQUIRE((flags & CU_STREAM_WAIT_VALUE_FLUSH) == 0, CUDA_ERROR_NOT_SUPPORTED,
          "the device cannot flush remote writes");
  return cuda_hip::wait_for_value(driver, as_host(address), value,
                                  static_cast<cuda_hip::Comparison>(flags), for_graph);
}

template <typename Word>
Result<core::Command> write_command(CUdeviceptr address, Word value, unsigned flags,
                                    bool for_graph) {
  REQUIRE_VALID(flags == 0, "flags is {:#x}", flags);
  return cuda_hip::write_value(driver, as_host(address), value, for_graph);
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
