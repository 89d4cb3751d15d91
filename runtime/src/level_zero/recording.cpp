#include "level_zero/recording.hpp"

#include "graph_impl.hpp"
#include "level_zero/graph.hpp"
#include "level_zero/record_replay.hpp"

namespace gpumock::rt {
namespace detail::zero {
namespace {

using shared_graph = std::shared_ptr<const owned<ze_graph_handle_t>>;

ze_command_list_handle_t require_immediate_list(const zero_queue& target) {
  if (target.immediate_list()) return target.immediate_list();
  throw exception(errc::feature_not_supported,
                  "a native recording needs an immediate command list, not a command queue");
}

// Its queues hold it while it runs.
class recorded_executable final : public zero_executable {
 public:
  recorded_executable(const graph_info& where, record_replay functions, shared_graph source)
      : zero_executable(identity_of(this), where),
        functions_(std::move(functions)),
        source_(std::move(source)),
        native_(functions_.instantiate(source_->get())) {}

  signal replay(zero_queue& target, keep_alive used, const std::vector<signal>& awaited) override {
    require_immediate_list(target);
    const std::lock_guard lock(mutex_);
    return target.append(std::move(used), awaited, [&](ze_command_list_handle_t list) {
      functions_.append(list, native_.get());
    });
  }

  void expose() override {
    throw exception(errc::invalid,
                    "a native recording is no command list: see level_zero::get_recorded_graph");
  }

 private:
  record_replay functions_;
  shared_graph source_;
  owned<ze_executable_graph_handle_t> native_;
  std::mutex mutex_;
};

class graph_recording final : public native_recording {
 public:
  graph_recording(graph_info where, record_replay functions)
      : where_(std::move(where)), functions_(std::move(functions)), graph_(create()) {}

  std::string id_obstacle() const override { return functions_.id_obstacle(); }

  // The driver's count knows nothing of the ids that other graphs got, so it must catch up.
  std::uint64_t choose_id(std::uint64_t last_id) override {
    if (!id_obstacle().empty()) return last_id + 1;
    std::uint64_t id = functions_.id_of(handle());
    while (id <= last_id) {
      graph_ = create();
      const std::uint64_t previous = std::exchange(id, functions_.id_of(handle()));
      if (id <= previous) throw exception(errc::runtime, "the driver's graph ids do not increase");
    }
    return id;
  }

  void begin(const queue& source) override {
    functions_.begin(require_immediate_list(impl_as<zero_queue>(source)), handle());
  }

  void record(const queue& source, const command& work, keep_alive& kept) override {
    const auto& target = impl_as<zero_queue>(source);
    ze_command_list_handle_t list = target.immediate_list();
    // On both sides, since the application's own work may lie on either.
    append_barrier(list);
    if (const auto* native = std::get_if<native_command>(&work)) {
      native->run(target.site(), kept);
      if (!functions_.is_capturing(list)) {
        throw exception(errc::invalid, "the native command ended or broke the queue's capture");
      }
    } else {
      encode(list, target.group, work);
    }
    append_barrier(list);
  }

  void end(const queue& source) override {
    ze_command_list_handle_t list = impl_as<zero_queue>(source).immediate_list();
    undo_on_failure([&] { functions_.end(list); }, [&] { functions_.abandon(list, handle()); });
  }

  executable_graph instantiate() override {
    return access::wrap<executable_graph>(
        std::make_shared<recorded_executable>(where_, functions_, graph_));
  }

  ze_graph_handle_t handle() const { return graph_->get(); }

 private:
  shared_graph create() const {
    return std::make_shared<const owned<ze_graph_handle_t>>(functions_.create(where_.owner));
  }

  graph_info where_;
  record_replay functions_;
  shared_graph graph_;
};

}  // namespace

std::string recording_obstacle(const device& target) {
  const std::optional<record_replay> functions = record_replay::find(target.get_platform());
  if (!functions) return "its driver or the loader lacks ZE_extension_record_replay_graph";
  return functions->works_on(target) ? "" : "its driver records graphs for other devices only";
}

std::unique_ptr<native_recording> create_graph_recording(const graph_info& where) {
  return std::make_unique<graph_recording>(
      where, record_replay::find(where.target.get_platform()).value());
}

}  // namespace detail::zero

ze_graph_handle_t level_zero::get_recorded_graph(const command_graph& graph) {
  detail::require_backend(graph, backend::level_zero);
  const detail::native_recording* recording = detail::impl_as<detail::graph_impl>(graph).native();
  if (!recording) throw exception(errc::invalid, "the graph is no native recording");
  return static_cast<const detail::zero::graph_recording*>(recording)->handle();
}

}  // namespace gpumock::rt
