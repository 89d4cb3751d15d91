#include "unittests/mock_opencl/findings/support.hpp"
#include "unittests/ordering/order_model.hpp"

namespace gpumock::tests {
namespace {

// Commands, markers, barriers, user events and waits on in-order and out-of-order queues.
class RandomOpenClProgram {
 public:
  RandomOpenClProgram(OrderModel& model, std::vector<cl_command_queue> queues,
                      std::vector<cl_mem> buffers, cl_context context)
      : model_(model), buffers_(std::move(buffers)), context_(context) {
    for (std::size_t i = 0; i < queues.size(); ++i) queues_.push_back({queues[i], i % 2 == 0});
  }

  void run() {
    for (int step = 0; step < 40; ++step) {
      const std::size_t choice = model_.below(20);
      if (choice < 15 || events_.empty()) {
        enqueue(queues_[model_.below(queues_.size())]);
      } else if (choice == 15) {
        events_.push_back({clCreateUserEvent(context_, nullptr), model_.add_signal(), true});
      } else if (Event& event = events_[model_.below(events_.size())]; choice == 16) {
        signal(event);
      } else if (choice < 19) {
        signal_what_holds({event.node});
        EXPECT_EQ(clWaitForEvents(1, &event.handle), CL_SUCCESS);
        model_.host_waits_for({event.node});
      } else {
        const Queue& queue = queues_[model_.below(queues_.size())];
        signal_what_holds(queue.commands);
        EXPECT_EQ(clFinish(queue.handle), CL_SUCCESS);
        model_.host_waits_for(queue.commands);
      }
    }
    for (Event& event : events_) signal(event);
    for (const Event& event : events_) clReleaseEvent(event.handle);
  }

 private:
  struct Queue {
    cl_command_queue handle;
    bool in_order;
    OrderModel::Nodes commands;
    OrderModel::Nodes barriers;
  };
  struct Event {
    cl_event handle;
    OrderModel::Node node;
    bool awaits_signal;
  };

  void signal(Event& event) {
    if (!std::exchange(event.awaits_signal, false)) return;
    clSetUserEventStatus(event.handle, CL_COMPLETE);
    model_.host_signals(event.node);
  }

  void signal_what_holds(const OrderModel::Nodes& nodes) {
    for (Event& event : events_) {
      for (const OrderModel::Node node : nodes) {
        if (event.awaits_signal && model_.reaches(event.node, node)) signal(event);
      }
    }
  }

  void enqueue(Queue& queue) {
    OrderModel::Nodes after = queue.in_order ? queue.commands : queue.barriers;
    std::vector<cl_event> list;
    for (std::size_t count = events_.empty() ? 0 : model_.below(3); count > 0; --count) {
      const Event& event =
          events_[events_.size() - 1 - model_.below(std::min<size_t>(events_.size(), 8))];
      list.push_back(event.handle);
      after.push_back(event.node);
    }
    const auto count = static_cast<cl_uint>(list.size());
    const cl_event* waits = list.empty() ? nullptr : list.data();
    const auto accesses = model_.choose_accesses(after);
    const bool is_barrier = accesses.empty() && model_.below(2) == 0;
    cl_event event = nullptr;
    if (accesses.empty()) {
      if (list.empty()) after = queue.commands;
      (is_barrier ? clEnqueueBarrierWithWaitList : clEnqueueMarkerWithWaitList)(queue.handle, count,
                                                                                waits, &event);
    } else if (const ModelAccess& to = accesses.back(); accesses.size() == 1) {
      clEnqueueFillBuffer(queue.handle, buffers_[to.buffer], "x", 1, to.offset, to.size, count,
                          waits, &event);
    } else {
      clEnqueueCopyBuffer(queue.handle, buffers_[accesses[0].buffer], buffers_[to.buffer],
                          accesses[0].offset, to.offset, to.size, count, waits, &event);
    }
    const OrderModel::Node node = model_.add_command(after, accesses);
    queue.commands.push_back(node);
    if (is_barrier) queue.barriers.push_back(node);
    events_.push_back({event, node, false});
  }

  OrderModel& model_;
  std::vector<Queue> queues_;
  std::vector<cl_mem> buffers_;
  cl_context context_;
  std::vector<Event> events_;
};

class RaceProperty : public MachineTest {};

TEST_F(RaceProperty, OpenClAgreesWithBruteForce) {
  const std::vector queues{make_queue(), make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
                           make_queue(), make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)};
  const std::vector buffers{make_buffer(), make_buffer()};
  compare_with_model(
      300, [&](OrderModel& model) { RandomOpenClProgram(model, queues, buffers, context).run(); });
}

}  // namespace
}  // namespace gpumock::tests
