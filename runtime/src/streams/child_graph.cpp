#include "streams/child_graph.hpp"

#include <chrono>
#include <future>

namespace gpumock::rt::detail::streams {
namespace {

// A user object, which tells when the driver has let go of it.
class death_notice {
 public:
  explicit death_notice(const vendor& api) : api_(api) {
    auto promise = std::make_unique<std::promise<void>>();
    died_ = promise->get_future();
    api.create_user_object(&native_, promise.get(), &announce, 1, unsynchronised_destructor);
    std::ignore = promise.release();
  }
  death_notice(const death_notice&) = delete;
  death_notice& operator=(const death_notice&) = delete;
  ~death_notice() { release(); }

  handle native() const { return native_; }

  void release() {
    if (std::exchange(is_held_, false)) api_.release_user_object.unchecked(native_, 1);
  }

  bool comes_within(std::chrono::seconds limit) const {
    return died_.wait_for(limit) == std::future_status::ready;
  }

 private:
  static void announce(void* promise) {
    std::unique_ptr<std::promise<void>>(static_cast<std::promise<void>*>(promise))->set_value();
  }

  const vendor& api_;
  handle native_ = 0;
  bool is_held_ = true;
  std::future<void> died_;
};

// When a broken capture ends, CUDA destroys the graph that it went into, and no query tells.
// So the graph gets a user object, which dies with it. The driver announces deaths in order, on a
// thread of its own: once it has announced a later one, silence means that the graph lives.
class graph_watch {
 public:
  graph_watch(const vendor& api, handle graph)
      : api_(api), graph_(graph), of_graph_(api), later_(api) {
    api.attach_user_object(graph, of_graph_.native(), 1, 0);
    of_graph_.release();
  }

  // In doubt it says no, since a leak is better than a second destroy.
  bool graph_lives() {
    using namespace std::chrono_literals;
    later_.release();
    if (!later_.comes_within(10s) || of_graph_.comes_within(0s)) return false;
    api_.detach_user_object.unchecked(graph_, of_graph_.native(), 1);
    return true;
  }

 private:
  const vendor& api_;
  handle graph_;
  death_notice of_graph_;
  death_notice later_;
};

}  // namespace

owned fill_child_graph(const graph_info& where, handle stream, const native_command& work,
                       keep_alive& kept) {
  const vendor& api = vendor_of(where.owner);
  owned child = create(api.create_graph, api.destroy_graph, 0);
  // HIP looks its graphs up, and refuses one that is gone.
  std::optional<graph_watch> watch;
  if (api.create_user_object.address) watch.emplace(api, child.get());
  const auto forget_if_destroyed = [&] {
    const bool destroyed = watch && !watch->graph_lives();
    if (destroyed) child.forget();
    return destroyed;
  };
  undo_on_failure(
      [&] {
        run_outside_capture(work, {where.owner, where.target, stream, child.get()}, kept);
      },
      forget_if_destroyed);
  if (forget_if_destroyed()) {
    throw exception(errc::invalid, "the native command's capture failed, and took its graph along");
  }
  return child;
}

}  // namespace gpumock::rt::detail::streams
