#include <cuda.h>

#include <gpumock/fixture.hpp>

#include "unittests/ordering/order_model.hpp"

namespace gpumock::tests {
namespace {

// Work, events and waits on the legacy stream and on blocking and non-blocking ones, which come and
// go, and graphs with random edges.
class RandomCudaProgram {
 public:
  RandomCudaProgram(OrderModel& model, CUcontext context) : model_(model), context_(context) {
    for (CUdeviceptr& buffer : buffers_) cuMemAlloc(&buffer, model_buffer_size);
    for (std::size_t i = 1; i < std::size(streams_); ++i) renew(streams_[i]);
  }
  RandomCudaProgram(const RandomCudaProgram&) = delete;
  RandomCudaProgram& operator=(const RandomCudaProgram&) = delete;
  ~RandomCudaProgram() {
    EXPECT_EQ(cuCtxSynchronize(), CUDA_SUCCESS);
    for (const Event& event : events_) cuEventDestroy(event.handle);
    for (const Stream& stream : streams_) destroy(stream);
    for (const CUdeviceptr buffer : buffers_) cuMemFree(buffer);
  }

  void take_step() {
    Stream& stream = streams_[model_.below(std::size(streams_))];
    const std::size_t choice = model_.below(24);
    if (choice < 10) {
      transfer(stream);
    } else if (choice < 14 || events_.empty()) {
      events_.push_back({nullptr, note(stream, needs_of(stream))});
      cuEventCreate(&events_.back().handle, 0);
      cuEventRecord(events_.back().handle, stream.handle);
    } else if (const Event& event = events_[model_.below(events_.size())]; choice < 18) {
      cuStreamWaitEvent(stream.handle, event.handle, 0);
      OrderModel::Nodes after = needs_of(stream);
      after.push_back(event.node);
      note(stream, after);
    } else if (choice == 18) {
      cuEventSynchronize(event.handle);
      model_.host_waits_for({event.node});
    } else if (choice == 19) {
      cuStreamSynchronize(stream.handle);
      model_.host_waits_for(stream.handle ? stream.commands : needs_of(stream));
    } else if (choice == 20 && stream.handle) {
      destroy(stream);
      renew(stream);
    } else if (choice == 21) {
      cuCtxSynchronize();
      model_.host_waits_for(all_);
    } else {
      launch_graph(stream);
    }
  }

 private:
  struct Stream {
    CUstream handle = nullptr;
    bool is_blocking = true;
    OrderModel::Nodes commands;
  };
  struct Event {
    CUevent handle;
    OrderModel::Node node;
  };

  static void destroy(const Stream& stream) {
    if (stream.handle) cuStreamDestroy(stream.handle);
  }

  void renew(Stream& stream) {
    stream = {.is_blocking = model_.below(2) == 0};
    cuStreamCreate(&stream.handle, stream.is_blocking ? 0 : CU_STREAM_NON_BLOCKING);
  }

  OrderModel::Nodes needs_of(const Stream& stream) const {
    if (!stream.handle) return blocking_;
    OrderModel::Nodes after = stream.commands;
    const OrderModel::Nodes& legacy = streams_[0].commands;
    if (stream.is_blocking) after.insert(after.end(), legacy.begin(), legacy.end());
    return after;
  }

  OrderModel::Node note(Stream& stream, OrderModel::Nodes after,
                        std::vector<ModelAccess> accesses = {}) {
    const OrderModel::Node node = model_.add_command(std::move(after), std::move(accesses));
    stream.commands.push_back(node);
    all_.push_back(node);
    if (stream.is_blocking) blocking_.push_back(node);
    return node;
  }

  CUdeviceptr address_of(const ModelAccess& access) const {
    return buffers_[access.buffer] + access.offset;
  }

  void transfer(Stream& stream) {
    const auto accesses = model_.choose_accesses(needs_of(stream));
    if (accesses.empty()) return;
    const ModelAccess& to = accesses.back();
    if (accesses.size() == 1) {
      cuMemsetD8Async(address_of(to), 1, to.size, stream.handle);
    } else {
      cuMemcpyDtoDAsync(address_of(to), address_of(accesses[0]), to.size, stream.handle);
    }
    note(stream, needs_of(stream), accesses);
  }

  void launch_graph(Stream& stream) {
    CUgraph graph = nullptr;
    cuGraphCreate(&graph, 0);
    std::vector<CUgraphNode> handles(5);
    OrderModel::Nodes nodes;
    for (CUgraphNode& handle : handles) {
      OrderModel::Nodes after = needs_of(stream);
      std::vector<CUgraphNode> dependencies;
      for (std::size_t i = 0; i < nodes.size(); ++i) {
        if (model_.below(3) != 0) continue;
        dependencies.push_back(handles[i]);
        after.push_back(nodes[i]);
      }
      auto accesses = model_.choose_accesses(after);
      if (accesses.empty()) {
        cuGraphAddEmptyNode(&handle, graph, dependencies.data(), dependencies.size());
      } else {
        accesses = {accesses.back()};
        const CUDA_MEMSET_NODE_PARAMS fill{address_of(accesses[0]), 0, 1, 1, accesses[0].size, 1};
        cuGraphAddMemsetNode(&handle, graph, dependencies.data(), dependencies.size(), &fill,
                             context_);
      }
      nodes.push_back(model_.add_command(after, accesses));
    }
    CUgraphExec executable = nullptr;
    cuGraphInstantiate(&executable, graph, 0);
    cuGraphLaunch(executable, stream.handle);
    note(stream, nodes);
    cuGraphExecDestroy(executable);
    cuGraphDestroy(graph);
  }

  OrderModel& model_;
  CUcontext context_;
  CUdeviceptr buffers_[model_buffers]{};
  Stream streams_[4];  // the legacy stream first
  std::vector<Event> events_;
  OrderModel::Nodes all_;
  OrderModel::Nodes blocking_;
};

class CudaRaceProperty : public FakeTest {};

TEST_F(CudaRaceProperty, AgreesWithBruteForce) {
  CUcontext context = nullptr;
  ASSERT_EQ(cuInit(0), CUDA_SUCCESS);
  ASSERT_EQ(cuCtxCreate(&context, nullptr, 0, 0), CUDA_SUCCESS);
  compare_with_model(200, [&](OrderModel& model) {
    RandomCudaProgram program(model, context);
    for (int step = 0; step < 40; ++step) program.take_step();
  });
  cuCtxDestroy(context);
}

}  // namespace
}  // namespace gpumock::tests
