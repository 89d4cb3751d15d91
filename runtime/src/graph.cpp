#include <algorithm>
#include <atomic>

#include "cleanup.hpp"
#include "graph_impl.hpp"

namespace gpumock::rt {
namespace detail {
namespace {

// For objects with no native handle. No native object has this scope.
identity fresh_identity(const context& owner) {
  static std::atomic<native_handle> last = 0;
  return {owner.get_backend(), ++last, ~native_handle{0}};
}

std::uint64_t take_graph_id(native_recording* native) {
  static auto& mutex = *new std::mutex;
  static std::uint64_t last_id = 0;
  const std::lock_guard lock(mutex);
  last_id = native ? native->choose_id(last_id) : last_id + 1;
  return last_id;
}

// Stands for a node, which has no time at which it completes.
class recorded_event final : public event_impl {
 public:
  recorded_event(const context& owner, const node& place)
      : event_impl(fresh_identity(owner), {owner, place}) {}

  void wait() override { refuse("be awaited"); }
  bool is_complete() override { refuse("be polled"); }
  void expose() override { refuse("give a native handle"); }

 private:
  [[noreturn]] static void refuse(const std::string& use) {
    throw exception(errc::invalid, "an event that was recorded into a graph cannot " + use);
  }
};

}  // namespace

graph_impl::graph_impl(const graph_info& where, const graph_options& options)
    : described(fresh_identity(where.owner), where) {
  require_member(where.owner, where.target);
  const driver& backend_driver = driver_of(where.owner);
  const std::string obstacle = backend_driver.graph_obstacle(where.target, options);
  if (!obstacle.empty()) {
    throw exception(errc::feature_not_supported,
                    (options.native_recording ? "native recording is" : "graphs are") +
                        (" unsupported on \"" + where.target.name()) + "\": " + obstacle);
  }
  if (options.native_recording) native_ = backend_driver.create_recording(where);
  public_id_ = take_graph_id(native_.get());
}

graph_impl::~graph_impl() {
  clean_up([this] { end_recording(); });
}

std::uint64_t graph_impl::public_id() const {
  const std::string obstacle = native_ ? native_->id_obstacle() : "";
  if (obstacle.empty()) return public_id_;
  throw exception(errc::feature_not_supported, "graph ids are unsupported: " + obstacle);
}

void graph_impl::begin_recording(const queue& source) {
  auto& impl = impl_as<queue_impl>(source);
  command_target{info.owner, info.target, "graph"}.require_own(impl.info.owner, "the queue");
  if (impl.info.target != info.target) {
    throw exception(errc::invalid, "the queue and the graph have different devices");
  }
  const std::lock_guard queue_lock(impl.mutex);
  const std::lock_guard lock(mutex_);
  if (impl.recorder) throw exception(errc::invalid, "the queue is recording already");
  if (native_state_ != native_state::unused) {
    throw exception(errc::invalid, "a native recording is made once, from one queue");
  }
  recording_queues_.reserve(recording_queues_.size() + 1);
  if (native_) {
    native_->begin(source);
    native_state_ = native_state::recording;
  }
  recording_queues_.push_back(source);
  impl.recorder = this;
}

void graph_impl::end_recording() {
  std::unique_lock lock(mutex_);
  const std::vector<queue> sources = std::exchange(recording_queues_, {});
  lock.unlock();
  for (const queue& source : sources) release_queue(source);
}

void graph_impl::release_queue(const queue& source) {
  auto& impl = impl_as<queue_impl>(source);
  const std::lock_guard queue_lock(impl.mutex);
  const std::lock_guard lock(mutex_);
  impl.recorder = nullptr;
  impl.last_recorded.reset();
  if (!native_) return;
  const bool intact = std::exchange(native_state_, native_state::failed) == native_state::recording;
  native_->end(source);
  if (intact) native_state_ = native_state::recorded;
}

event graph_impl::record(const queue& source, const command& work, std::span<const event> after) {
  if (std::holds_alternative<replay_command>(work)) {
    throw exception(errc::invalid, "a queue that is recording cannot replay a graph");
  }
  auto& impl = impl_as<queue_impl>(source);
  std::vector<node> earlier;
  for (const event& dependency : after) earlier.push_back(node_of(dependency));
  if (impl.last_recorded) earlier.push_back(*impl.last_recorded);

  const std::lock_guard lock(mutex_);
  const node added = append(work, earlier);
  if (native_) {
    try {
      native_->record(source, work, kept_);
    } catch (...) {
      // Part of the command may be in the driver's graph.
      native_state_ = native_state::failed;
      throw;
    }
  }
  if (impl.info.in_order) impl.last_recorded = added;
  return access::wrap<event>(std::make_shared<recorded_event>(info.owner, added));
}

node graph_impl::add(const command& given, std::span<const node> after) {
  if (native_) throw exception(errc::invalid, "a native recording takes no explicit nodes");
  const command& work = check_command({info.owner, info.target, "graph"}, given);
  const std::lock_guard lock(mutex_);
  return append(work, after);
}

node graph_impl::append(const command& work, std::span<const node> after) {
  std::vector<std::size_t> earlier;
  for (const node& dependency : after) {
    require_own(dependency);
    earlier.push_back(access::index_of(dependency));
  }
  std::sort(earlier.begin(), earlier.end());
  earlier.erase(std::unique(earlier.begin(), earlier.end()), earlier.end());
  nodes_.push_back({copy_command_into(work, kept_), std::move(earlier)});
  return access::make_node(id.handle, nodes_.size() - 1);
}

void graph_impl::require_own(const node& value) const {
  if (access::graph_of(value) == id.handle) return;
  throw exception(errc::invalid, "the node or event belongs to another graph");
}

node graph_impl::node_of(const event& recorded) const {
  const std::optional<node>& place = detail::info(recorded).recorded_as;
  if (!place) throw exception(errc::invalid, "the event is of a command outside the graph");
  require_own(*place);
  return *place;
}

std::size_t graph_impl::node_count() const {
  const std::lock_guard lock(mutex_);
  return nodes_.size();
}

executable_graph graph_impl::finalize() {
  std::unique_lock lock(mutex_);
  if (native_ && native_state_ != native_state::recorded) {
    throw exception(errc::invalid, native_state_ == native_state::failed
                                       ? "the native recording failed"
                                       : "the native recording has not been made and ended");
  }
  // Copies, so that the callables run without the lock.
  keep_alive kept = kept_;
  const std::vector<graph_node> nodes = nodes_;
  if (!native_) lock.unlock();
  executable_graph built =
      native_ ? native_->instantiate() : driver_of(info.owner).build_graph(info, nodes, kept);
  impl_as<executable_impl>(built).kept = std::move(kept);
  return built;
}

}  // namespace detail

namespace {
detail::graph_impl& graph_of(const command_graph& self) {
  return detail::impl_as<detail::graph_impl>(self);
}
}  // namespace

context executable_graph::get_context() const { return detail::info(*this).owner; }
device executable_graph::get_device() const { return detail::info(*this).target; }

command_graph::command_graph(const context& owner, const device& target,
                             const graph_options& options)
    : object(std::make_shared<detail::graph_impl>(detail::graph_info{owner, target}, options)) {}

command_graph::command_graph(const queue& like, const graph_options& options)
    : command_graph(like.get_context(), like.get_device(), options) {}

context command_graph::get_context() const { return graph_of(*this).info.owner; }
device command_graph::get_device() const { return graph_of(*this).info.target; }
std::uint64_t command_graph::id() const { return graph_of(*this).public_id(); }
void command_graph::end_recording() const { graph_of(*this).end_recording(); }
std::size_t command_graph::node_count() const { return graph_of(*this).node_count(); }
executable_graph command_graph::finalize() const { return graph_of(*this).finalize(); }

void command_graph::begin_recording(const queue& source) const {
  graph_of(*this).begin_recording(source);
}

node command_graph::get_node(const event& recorded) const {
  return graph_of(*this).node_of(recorded);
}

node command_graph::add_copy(const buffer_slice& source, const buffer_slice& destination,
                             list_view<node> after) const {
  return graph_of(*this).add(detail::copy_command{source, destination}, after);
}

node command_graph::add_copy_from_host(std::span<const std::byte> source,
                                       const buffer_slice& destination,
                                       list_view<node> after) const {
  return graph_of(*this).add(detail::write_command{source, destination}, after);
}

node command_graph::add_copy_to_host(const buffer_slice& source, std::span<std::byte> destination,
                                     list_view<node> after) const {
  return graph_of(*this).add(detail::read_command{source, destination}, after);
}

node command_graph::add_fill_bytes(const buffer_slice& destination,
                                   std::span<const std::byte> pattern,
                                   list_view<node> after) const {
  return graph_of(*this).add(detail::fill_command{destination, pattern}, after);
}

node command_graph::add_launch(const kernel& function, const nd_range& size,
                               list_view<kernel_arg> arguments, list_view<node> after) const {
  return graph_of(*this).add(detail::launch_command{function, size, arguments}, after);
}

node command_graph::add_native_command(const native_callable& body, list_view<node> after) const {
  return graph_of(*this).add(detail::native_command{body}, after);
}

node command_graph::add_empty(list_view<node> after) const {
  return graph_of(*this).add(detail::empty_command{}, after);
}

}  // namespace gpumock::rt
