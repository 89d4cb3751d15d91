// cl_khr_command_buffer, for one queue.
#pragma once

#include <map>
#include <optional>

#include "core/sim/executor.hpp"
#include "core/streams/plan.hpp"
#include "mock_opencl/objects/event.hpp"
#include "mock_opencl/objects/mutable_command.hpp"

namespace gpumock::opencl {

class CommandBuffer : public core::Object {
 public:
  using Nodes = std::vector<core::Link>;
  KNOWN_BY(cl_command_buffer_khr, "released", "command_buffer", CL_INVALID_COMMAND_BUFFER_KHR);

  CommandBuffer(Queue& queue, PropertyList<cl_properties> properties);

  Queue& queue() const { return queue_; }
  Context& context() const { return queue_.context(); }
  const PropertyList<cl_properties>& properties() const { return properties_; }
  bool has_flag(cl_bitfield flag) const {
    return has_any(properties_.value_or(CL_COMMAND_BUFFER_FLAGS_KHR, 0), flag);
  }
  bool is_finalized() const { return plan_.has_value(); }
  // The ends of the runs that the application does not know to be over.
  const Tasks& pending_runs();

  // Null unless one of its commands gave that out.
  core::Node* find(cl_sync_point_khr point) const;
  // The order of its queue adds to `needs`, as it would for a command that is enqueued.
  cl_sync_point_khr record(core::Command command, Nodes needs, core::Ordering ordering);
  void hold(core::Object& object) { held_.emplace_back(&object); }
  // For the command that was recorded last.
  MutableCommand& make_mutable(Kernel& kernel);
  void finalize();
  // Once it is finalized.
  const core::Plan& plan() const { return *plan_; }
  void replace(size_t step, core::Command command);
  void add_run(core::Task& end) { runs_.emplace_back(&end); }

 private:
  void on_death() override;
  void end_recording();

  Queue& queue_;
  PropertyList<cl_properties> properties_;
  core::Graph* graph_;  // until it is finalized
  std::map<cl_sync_point_khr, core::Node*> nodes_;
  core::Node* barrier_ = nullptr;  // every later command waits for it
  std::vector<core::Hold<core::Object>> held_;
  std::vector<MutableCommand*> mutable_commands_;
  std::optional<core::Plan> plan_;
  Tasks runs_;
};

}  // namespace gpumock::opencl
