// Graphs. Nodes are made by capturing the calls that would run the commands, so that a command has
// one translation. Captures are relaxed, so that the application may allocate and free meanwhile.
#include <algorithm>
#include <mutex>

#include "streams/child_graph.hpp"

namespace gpumock::rt::detail::streams {
namespace {

class stream_executable final : public executable_impl {
 public:
  // Needs the context to be current.
  stream_executable(const graph_info& where, std::shared_ptr<const owned> graph, bool downloads)
      : executable_impl({where.owner.get_backend(), graph->get(), erase_type(this)}, where),
        writes_to_host(downloads),
        api_(vendor_of(where.owner)),
        graph_(std::move(graph)),
        native_(create(api_.instantiate, api_.destroy_executable, id.handle, nullptr, nullptr, 0)) {
    if (!api_.facts.tracks_replays) {
      last_replay_ = create(api_.create_event, api_.destroy_event, event_without_timing);
    }
  }

  ~stream_executable() override {
    if (has_replayed_) clean_up([this] { api_.await_event(last_replay_.get()); });
  }

  void launch(handle stream) {
    // A graph is not for several threads at once, in either API.
    const std::lock_guard lock(mutex_);
    api_.facts.tracks_replays ? api_.launch_graph(native_.get(), stream) : launch_tracked(stream);
  }

  const bool writes_to_host;

 private:
  [[gnu::noinline]] void launch_tracked(handle stream) {
    if (has_replayed_) api_.order_after(stream, last_replay_.get(), 0);
    api_.launch_graph(native_.get(), stream);
    const auto mark_end = [&] {
      api_.record_event(last_replay_.get(), stream);
      has_replayed_ = true;
    };
    undo_on_failure(mark_end, mark_end);
  }

  const vendor& api_;
  std::shared_ptr<const owned> graph_;
  owned native_;
  submit_mutex mutex_;
  owned last_replay_;
  bool has_replayed_ = false;
};

bool is_download(const command& work) { return std::holds_alternative<read_command>(work); }

std::shared_ptr<const owned> finish_capture(const vendor& api, handle stream) {
  handle graph = 0;
  api.end_capture(stream, &graph);
  return std::make_shared<const owned>(graph, api.destroy_graph.address);
}

// Adds nodes to the graph that a stream is capturing.
class node_writer {
 public:
  node_writer(const graph_info& where, handle stream)
      : api_(vendor_of(where.owner)), place_{where.owner, where.target, true}, stream_(stream) {}

  // `child` is for a native command.
  void add(const graph_node& source, handle child) {
    std::vector<handle> after;
    for (const std::size_t index : source.after) {
      after.push_back(ends_[index]);
      is_leaf_[index] = false;
    }
    handle end = 0;
    if (child != 0) {
      api_.add_child_node(&end, look().graph, after.data(), after.size(), child);
    } else if (std::holds_alternative<empty_command>(source.work)) {
      api_.add_empty_node(&end, look().graph, after.data(), after.size());
    } else {
      api_.steer_capture(stream_, after.data(), after.size(), replace_dependencies);
      keep_alive unneeded;
      encode(place_, stream_, source.work, unneeded);
      end = look().last_node;
      if (end == 0) throw exception(errc::runtime, "the driver did not capture a command");
    }
    ends_.push_back(end);
    is_leaf_.push_back(true);
  }

  // A capture can end only with every branch joined.
  void join() {
    std::vector<handle> leaves;
    for (std::size_t index = 0; index < ends_.size(); ++index) {
      if (is_leaf_[index]) leaves.push_back(ends_[index]);
    }
    api_.steer_capture(stream_, leaves.data(), leaves.size(), replace_dependencies);
  }

 private:
  struct view {
    handle graph = 0;
    handle last_node = 0;
  };

  view look() const {
    view seen;
    int state = not_capturing;
    std::uint64_t capture_id = 0;
    const handle* frontier = nullptr;
    std::size_t count = 0;
    api_.capture_info(stream_, &state, &capture_id, &seen.graph, &frontier, &count);
    if (count == 1) seen.last_node = *frontier;
    return seen;
  }

  const vendor& api_;
  queue_info place_;
  handle stream_;
  // A command's nodes form a chain, and this is the last of each.
  std::vector<handle> ends_;
  std::vector<bool> is_leaf_;
};

std::shared_ptr<const owned> capture_nodes(const graph_info& where,
                                           std::span<const graph_node> nodes, keep_alive& kept) {
  const vendor& api = vendor_of(where.owner);
  const owned stream = create(api.create_stream, api.destroy_stream, non_blocking_stream);
  // First, so that the callables meet no capture but their own.
  std::vector<owned> children(nodes.size());
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    if (const auto* work = std::get_if<native_command>(&nodes[index].work)) {
      children[index] = fill_child_graph(where, stream.get(), *work, kept);
    }
  }
  std::shared_ptr<const owned> graph;
  api.begin_capture(stream.get(), relaxed_capture);
  undo_on_failure(
      [&] {
        node_writer writer(where, stream.get());
        for (std::size_t index = 0; index < nodes.size(); ++index) {
          writer.add(nodes[index], children[index].get());
        }
        writer.join();
        graph = finish_capture(api, stream.get());
      },
      [&] { abandon_capture(api, stream.get()); });
  return graph;
}

class stream_capture final : public native_recording {
 public:
  explicit stream_capture(graph_info where)
      : where_(std::move(where)), api_(vendor_of(where_.owner)) {}

  void begin(const queue& source) override {
    bool began = false;
    undo_on_failure(
        [&] {
          within(where_.owner, [&] {
            settle_queue(source);
            api_.begin_capture(handle_of(source), relaxed_capture);
            began = true;
          });
        },
        [&] {
          if (began) abandon(source);
        });
  }

  void record(const queue& source, const command& work, keep_alive& kept) override {
    within(where_.owner, [&] { encode(info(source), handle_of(source), work, kept); });
    downloads_ = downloads_ || is_download(work);
  }

  void end(const queue& source) override {
    undo_on_failure(
        [&] { within(where_.owner, [&] { graph_ = finish_capture(api_, handle_of(source)); }); },
        [&] { abandon(source); });
  }

  executable_graph instantiate() override {
    std::shared_ptr<stream_executable> made;
    within(where_.owner,
           [&] { made = std::make_shared<stream_executable>(where_, graph_, downloads_); });
    return access::wrap<executable_graph>(std::move(made));
  }

 private:
  void abandon(const queue& source) const {
    within(where_.owner, [&] { abandon_capture(api_, handle_of(source)); });
  }

  graph_info where_;
  const vendor& api_;
  std::shared_ptr<const owned> graph_;
  bool downloads_ = false;
};

}  // namespace

executable_graph build_stream_graph(const graph_info& where, std::span<const graph_node> nodes,
                                    keep_alive& kept) {
  const bool downloads = std::any_of(nodes.begin(), nodes.end(),
                                     [](const graph_node& each) { return is_download(each.work); });
  std::shared_ptr<stream_executable> made;
  within(where.owner, [&] {
    made = std::make_shared<stream_executable>(where, capture_nodes(where, nodes, kept), downloads);
  });
  return access::wrap<executable_graph>(std::move(made));
}

std::unique_ptr<native_recording> create_capture(const graph_info& where) {
  return std::make_unique<stream_capture>(where);
}

bool launch_graph(const executable_graph& graph, handle stream) {
  auto& impl = impl_as<stream_executable>(graph);
  impl.launch(stream);
  return impl.writes_to_host;
}

}  // namespace gpumock::rt::detail::streams
