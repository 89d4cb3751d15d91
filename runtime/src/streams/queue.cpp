// Streams and events.
//
// Recording an event costs a good part of a launch, and most events are dropped unused. So one is
// recorded only when it is needed, or when the next command would otherwise get in front of it.
#include <atomic>
#include <mutex>

#include "lowering.hpp"
#include "streams/objects.hpp"

namespace gpumock::rt::detail::streams {
namespace {

class stream_event final : public event_impl {
 public:
  // With no stream, it is the application's, who records it.
  stream_event(owned native, const context& owner, std::shared_ptr<const owned> stream)
      : event_impl({owner.get_backend(), native.get()}, {owner}),
        stream_(std::move(stream)),
        native_(std::move(native)),
        recorded_(!stream_) {}

  void wait() override {
    within(info.owner, [&] {
      record();
      vendor_of(info.owner).await_event(id.handle);
    });
  }

  bool is_complete() override {
    const vendor& api = vendor_of(info.owner);
    int code = 0;
    within(info.owner, [&] {
      record();
      code = api.query_event.unchecked(id.handle);
    });
    if (code != 0 && code != not_ready) throw api.failure(api.query_event.name, code);
    return code == 0;
  }

  void expose() override {
    within(info.owner, [&] { record(); });
  }

  // Needs the context to be current.
  void record() {
    if (recorded_) return;
    const std::lock_guard lock(mutex_);
    if (!recorded_) vendor_of(info.owner).record_event(id.handle, stream_->get());
    recorded_ = true;
  }

  bool is_recorded() const { return recorded_; }
  bool is_on(const owned& stream) const { return stream_.get() == &stream; }

  // See stream_queue::may_be_writing_to_host_.
  bool follows_write_to_host = false;

 private:
  std::shared_ptr<const owned> stream_;
  owned native_;
  std::mutex mutex_;
  std::atomic<bool> recorded_;
};

class stream_queue final : public queue_impl {
 public:
  stream_queue(owned stream, const context& owner, bool is_foreign)
      : queue_impl({owner.get_backend(), stream.get(), handle_of(owner)},
                   {owner, detail::info(owner).devices.front(), /*in_order=*/true}),
        api_(vendor_of(owner)),
        stream_(std::make_shared<const owned>(std::move(stream))),
        is_exposed_(is_foreign) {}

  event submit(const command& work, std::span<const event> after) override {
    std::shared_ptr<stream_event> done;
    within(api_, id.scope, [&] {
      done = is_last_event_unused() ? std::move(last_) : new_event();
      for (const event& dependency : after) order_after(impl_as<stream_event>(dependency));
      if (const auto* launch = std::get_if<launch_command>(&work)) {
        launch_kernel(api_, id.handle, *launch);
      } else if (const auto* replay = std::get_if<replay_command>(&work)) {
        if (launch_graph(replay->graph, id.handle)) may_be_writing_to_host_ = true;
      } else {
        run_other(work);
      }
      done->follows_write_to_host = may_be_writing_to_host_;
      if (is_exposed_) done->record();
      last_ = done;
    });
    return access::wrap<event>(std::move(done));
  }

  std::optional<range> suggest_local_range(const launch_command& launch) override {
    return choose_local_range(launch.size.get_global_range(),
                              detail::info(launch.function).max_group_size.value_or(1));
  }

  // The drivers start work without being asked.
  void flush() override {}

  void wait() override {
    within(api_, id.scope, [&] { api_.await_stream(id.handle); });
  }

  // From now on the application's own work may reach the stream at any time.
  void expose() override {
    const std::lock_guard lock(mutex);
    if (is_exposed_) return;
    within(api_, id.scope, [&] { settle(); });
    is_exposed_ = true;
  }

  // Records the last command's event if anyone holds it. If nobody does, nobody can come to.
  void settle() {
    if (last_.use_count() > 1) last_->record();
    if (last_ && last_->is_recorded()) last_.reset();
  }

 private:
  // The usual case. It can then stand for the next command.
  bool is_last_event_unused() const {
    if (last_.use_count() != 1) return false;
#ifndef __SANITIZE_THREAD__  // which rejects fences
    // The count is read without ordering, and a holder may have recorded it just before letting go.
    std::atomic_thread_fence(std::memory_order_acquire);
#endif
    return !last_->is_recorded();
  }

  // These stay out of line: the driver's own code leaves little of the cache to a launch's path.

  [[gnu::noinline]] std::shared_ptr<stream_event> new_event() {
    settle();
    return std::make_shared<stream_event>(
        create(api_.create_event, api_.destroy_event, event_without_timing), info.owner, stream_);
  }

  [[gnu::noinline]] void order_after(stream_event& dependency) {
    if (dependency.is_on(*stream_)) return;
    dependency.record();
    api_.order_after(id.handle, dependency.id.handle, 0);
    may_be_writing_to_host_ = may_be_writing_to_host_ || dependency.follows_write_to_host;
  }

  [[gnu::noinline]] void run_other(const command& work) {
    if (may_be_writing_to_host_ && std::holds_alternative<write_command>(work) &&
        capture_state(api_, id.handle) == not_capturing) {
      api_.await_stream(id.handle);
      may_be_writing_to_host_ = false;
    }
    // The drivers' releases wait for the work that needs the object.
    keep_alive unneeded;
    encode(info, id.handle, work, unneeded);
    // A native command's callable may have submitted others.
    settle();
  }

  const vendor& api_;
  std::shared_ptr<const owned> stream_;
  std::shared_ptr<stream_event> last_;
  bool is_exposed_;
  // A copy reads pageable memory at once, not in stream order. A direct copy to such memory has
  // ended by then, but one in a graph may not have.
  bool may_be_writing_to_host_ = false;
};

}  // namespace

queue wrap_queue(owned stream, const context& owner, bool is_foreign) {
  return access::wrap<queue>(std::make_shared<stream_queue>(std::move(stream), owner, is_foreign));
}

void settle_queue(const queue& source) { impl_as<stream_queue>(source).settle(); }

queue borrow_queue(handle native, const context& owner) {
  within(owner, [&] {
    if (vendor_of(owner).context_of(native).value_or(handle_of(owner)) == handle_of(owner)) return;
    throw exception(errc::invalid, "the native object belongs to another context");
  });
  return wrap_queue({native, nullptr}, owner, /*is_foreign=*/true);
}

event borrow_event(handle native, const context& owner) {
  require_handle(native);
  return access::wrap<event>(
      std::make_shared<stream_event>(owned(native, nullptr), owner, nullptr));
}

}  // namespace gpumock::rt::detail::streams
