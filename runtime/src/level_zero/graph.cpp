#include "level_zero/graph.hpp"

#include <array>

#include "lowering.hpp"

namespace gpumock::rt::detail::zero {
namespace {

using owned_list = owned<ze_command_list_handle_t>;

// A regular list runs only on a command queue, so the graph has one. Two short lists around it tie
// each replay to the events of the queue that asked for it.
class list_graph final : public zero_executable {
 public:
  list_graph(const graph_info& where, const queue_group& group, owned_list body)
      : zero_executable(identity_of(body.get()), where),
        group_(group),
        executor_(create_executor()),
        opening_(create_list(where, group)),
        body_(std::move(body)),
        closing_(create_list(where, group)) {}

  ~list_graph() override {
    clean_up([this] { settle(); });
  }

  void write(std::span<const graph_node> nodes, keep_alive& used) {
    const std::vector<bool> barriers = place_barriers(nodes);
    for (std::size_t index = 0; index < nodes.size(); ++index) {
      if (barriers[index]) append_barrier(body_.get());
      if (const auto* native = std::get_if<native_command>(&nodes[index].work)) {
        native->run({info.owner, info.target, erase_type(executor_.get()), id.handle}, used);
      } else {
        encode(body_.get(), group_, nodes[index].work);
      }
    }
    api().zeCommandListClose(body_.get());
  }

  signal replay(zero_queue& target, keep_alive used, const std::vector<signal>& awaited) override {
    const signal end = start_after(target.append({}, awaited));
    signal joined;
    const auto join = [&] { joined = target.append(used, {end}); };
    // Even after a failure, waiting for that queue must cover the replay.
    undo_on_failure(join, join);
    return joined;
  }

 private:
  owned<ze_command_queue_handle_t> create_executor() const {
    const ze_command_queue_desc_t description = describe_queue(group_);
    return api().zeCommandQueueCreate.create(api().zeCommandQueueDestroy, handle_of(info.owner),
                                             handle_of(info.target), &description);
  }

  signal start_after(const signal& start) {
    const std::lock_guard lock(mutex_);
    // A list must not be executed while the device still has it.
    settle();
    api().zeCommandListReset(opening_.get());
    api().zeCommandListReset(closing_.get());
    start_ = start;
    end_ = signals_.next(info.owner);
    append_barrier(opening_.get(), nullptr, {start_->native.get()});
    append_barrier(closing_.get(), end_->native.get());
    api().zeCommandListClose(opening_.get());
    api().zeCommandListClose(closing_.get());
    std::array lists{opening_.get(), body_.get(), closing_.get()};
    api().zeCommandQueueExecuteCommandLists(executor_.get(), lists.size(), lists.data(), nullptr);
    is_running_ = true;
    return end_;
  }

  void settle() {
    if (is_running_) api().zeCommandQueueSynchronize(executor_.get(), no_timeout);
    is_running_ = false;
  }

  queue_group group_;
  std::mutex mutex_;
  signal_source signals_;
  signal start_;
  signal end_;
  bool is_running_ = false;
  owned<ze_command_queue_handle_t> executor_;
  owned_list opening_;
  owned_list body_;
  owned_list closing_;
};

}  // namespace

executable_graph build_list_graph(const graph_info& where, std::span<const graph_node> nodes,
                                  keep_alive& kept) {
  const queue_group group = find_queue_group(where.target);
  auto made = std::make_shared<list_graph>(where, group, create_list(where, group));
  made->write(nodes, kept);
  return access::wrap<executable_graph>(std::move(made));
}

}  // namespace gpumock::rt::detail::zero
