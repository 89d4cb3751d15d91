#pragma once

#include <optional>

#include "mock_level_zero/objects/engine.hpp"
#include "mock_level_zero/objects/mutable_command.hpp"

namespace gpumock::level_zero {

class Capture;

// What regular lists record into, and the parts of a captured graph that were appended whole.
inline constexpr core::GraphKinds recording_kinds{{"recording", "destroyed"},
                                                  {"command", "destroyed"}};

// An immediate list runs what is appended, unless it is being captured. A regular one records it.
class CommandList : public Engine {
 public:
  KNOWN_BY(ze_command_list_handle_t, "destroyed", "hCommandList");

  // Without `regular_flags` it is immediate.
  CommandList(Context& context, Device& device, const ze_command_queue_desc_t& desc,
              std::optional<ze_command_list_flags_t> regular_flags);

  bool is_immediate() const { return !regular_flags_; }
  bool can_be_captured() const { return is_immediate() && !is_synchronous(); }
  bool is_closed() const { return plan_.has_value(); }
  bool runs_in_order() const;
  ze_command_list_flags_t flags() const;

  void add(core::Work&& work, EventUse&& use, core::Ordering ordering = {});
  // A barrier whose commands are the recording's. In a capture only.
  void add_recording(const core::Graph& recording, Objects users);
  // Ends a call that added something. Releases the lock if the list is synchronous.
  Result<> end_append();

  // The last of the mutable commands becomes this launch.
  void add_mutable(core::Work&& work, EventUse&& use);
  // The list must be closed again to see the change.
  void replace(MutableCommand& command, core::Work&& work);
  bool awaits_mutable_launch() const {
    return !mutable_commands.empty() && !mutable_commands.back().node;
  }
  bool has_uncommitted_updates() const {
    return std::ranges::any_of(mutable_commands, &MutableCommand::is_updated);
  }

  void close();
  void reset();
  // For a closed list.
  const core::Graph& recording() const { return *recording_; }
  void execute_on(Engine& engine, Objects users);

  Capture* capture = nullptr;
  bool is_mutable = false;
  std::vector<MutableCommand> mutable_commands;  // the first has the id 1

 private:
  void on_death() override;
  void place(core::Work&& work, EventUse&& use, core::Ordering ordering,
             core::Graph* child = nullptr);
  core::Graph& own_recording();

  std::optional<ze_command_list_flags_t> regular_flags_;
  core::Graph* recording_ = nullptr;
  Frontier<core::Node*> recorded_;
  std::optional<core::Plan> plan_;
};

// Adds a node after `also_needs` and whatever the frontier demands.
core::Node& record_node(core::Graph& graph, Frontier<core::Node*>& frontier, core::Work work,
                        core::Ordering ordering, const std::vector<core::Node*>& also_needs = {});

}  // namespace gpumock::level_zero
