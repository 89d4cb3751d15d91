#include "mock_opencl/objects/command_buffer.hpp"

namespace gpumock::opencl {
namespace {

constexpr core::GraphKinds recording_kinds{{"command-buffer recording"}, {"recorded command"}};

// Unique in the process, so that one from another command buffer is recognised.
cl_sync_point_khr last_sync_point = 0;

core::WorkType work_type_of(const core::Action& action) {
  if (std::holds_alternative<core::Copy>(action)) return core::WorkType::copy;
  if (std::holds_alternative<core::Fill>(action)) return core::WorkType::fill;
  return std::holds_alternative<core::Launch>(action) ? core::WorkType::kernel
                                                      : core::WorkType::empty;
}

}  // namespace

CommandBuffer::CommandBuffer(Queue& queue, PropertyList<cl_properties> properties)
    : Object(kind),
      queue_(queue),
      properties_(std::move(properties)),
      graph_(&core::Graph::create(recording_kinds)) {
  graph_->make_driver_owned();
  add_parent(queue);
}

const Tasks& CommandBuffer::pending_runs() {
  std::erase_if(runs_, [](const Ref<core::Task>& run) { return run->is_known(); });
  return runs_;
}

core::Node* CommandBuffer::find(cl_sync_point_khr point) const {
  const auto found = nodes_.find(point);
  return found == nodes_.end() ? nullptr : found->second;
}

cl_sync_point_khr CommandBuffer::record(core::Command command, Nodes needs,
                                        core::Ordering ordering) {
  if (barrier_) needs.push_back({barrier_});
  if (ordering.after_earlier && !queue_.is_in_order()) {
    for (core::Node* node : graph_->nodes()) {
      if (node->dependents().empty()) needs.push_back({node});
    }
  }
  const auto id = [](const core::Link& link) { return link.node->identity().id; };
  std::ranges::sort(needs, {}, id);
  const auto is_same = [](const core::Link& a, const core::Link& b) { return a.node == b.node; };
  needs.erase(std::unique(needs.begin(), needs.end(), is_same), needs.end());
  const core::WorkType type = work_type_of(command.action);
  core::Node& node = graph_->add_node(core::make_work(type, std::move(command)), needs);
  if (ordering.before_later || queue_.is_in_order()) barrier_ = &node;
  nodes_[++last_sync_point] = &node;
  return last_sync_point;
}

MutableCommand& CommandBuffer::make_mutable(Kernel& kernel) {
  return *mutable_commands_.emplace_back(
      &create<MutableCommand>(*this, graph_->nodes().size() - 1, kernel));
}

void CommandBuffer::replace(size_t step, core::Command command) {
  const core::WorkType type = work_type_of(command.action);
  plan_->step(step).work = core::recorded(core::make_work(type, std::move(command)));
}

void CommandBuffer::end_recording() {
  nodes_.clear();
  barrier_ = nullptr;
  if (graph_) std::exchange(graph_, nullptr)->destroy();
}

void CommandBuffer::finalize() {
  plan_.emplace(*graph_);
  end_recording();
}

void CommandBuffer::on_death() {
  end_recording();
  plan_.reset();
  runs_.clear();
  for (MutableCommand* command : std::exchange(mutable_commands_, {})) command->release();
  held_.clear();
}

}  // namespace gpumock::opencl
