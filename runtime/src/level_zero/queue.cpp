#include "level_zero/queue.hpp"

#include <algorithm>

#include "level_zero/graph.hpp"
#include "level_zero/record_replay.hpp"

namespace gpumock::rt::detail {
namespace zero {
namespace {

class zero_event final : public event_impl {
 public:
  zero_event(signal reached, const context& owner, std::weak_ptr<zero_queue> from)
      : event_impl(identity_of(reached->native.get()), {owner}),
        native(std::move(reached)),
        source(std::move(from)) {}

  void wait() override {
    await(native);
    if (const auto alive = source.lock()) alive->retire_if_free();
  }

  bool is_complete() override { return is_signalled(native); }

  const signal native;
  const std::weak_ptr<zero_queue> source;
};

}  // namespace

zero_queue::zero_queue(owned<ze_command_list_handle_t> immediate,
                       owned<ze_command_queue_handle_t> executor, const context& owner,
                       const queue_group& engines)
    : queue_impl(immediate.get() ? identity_of(immediate.get()) : identity_of(executor.get()),
                 {owner, detail::info(owner).devices.front(), /*in_order=*/true}),
      group(engines),
      immediate_(std::move(immediate)),
      executor_(std::move(executor)) {}

zero_queue::~zero_queue() {
  // Work that the application put on a handle which it keeps is its own to wait for.
  is_exposed_ = is_exposed_ && (immediate_.is_owner() || executor_.is_owner());
  clean_up([this] { zero_queue::wait(); });
}

event zero_queue::submit(const command& work, std::span<const event> after) {
  retire();
  std::vector<signal> awaited;
  for (const event& dependency : after) {
    const auto& earlier = impl_as<zero_event>(dependency);
    // The owners are compared, since locking could make this the other queue's last holder.
    const bool is_own = !earlier.source.owner_before(weak_from_this()) &&
                        !weak_from_this().owner_before(earlier.source);
    if (!is_own) awaited.push_back(earlier.native);
  }
  keep_alive used;
  keep_resources(work, used);
  signal end;
  if (const auto* native = std::get_if<native_command>(&work)) {
    end = run_native(*native, awaited);
  } else if (const auto* replay = std::get_if<replay_command>(&work)) {
    end = impl_as<zero_executable>(replay->graph).replay(*this, std::move(used), awaited);
  } else {
    end = append(std::move(used), awaited,
                 [&](ze_command_list_handle_t list) { encode(list, group, work); });
  }
  return access::wrap<event>(std::make_shared<zero_event>(end, info.owner, weak_from_this()));
}

signal zero_queue::run_native(const native_command& work, const std::vector<signal>& awaited) {
  const auto captures =
      immediate_list() ? record_replay::find(info.target.get_platform()) : std::nullopt;
  append({}, awaited);
  const auto used = std::make_shared<keep_alive>();
  undo_on_failure(
      [&] {
        work.run(site(), *used);
        if (!captures || !captures->is_capturing(immediate_list())) return;
        throw exception(errc::invalid, "the native command left a capture open");
      },
      [&] {
        pending_.push_back({{used}});
        if (captures) captures->abandon(immediate_list());
      });
  // Listed first, in case the barrier fails.
  pending_.push_back({{used}});
  return append({}, {});
}

signal zero_queue::append(keep_alive used, const std::vector<signal>& awaited,
                          const list_writer& write) {
  const bool is_fenced = !is_exposed_ && (pending_.empty() || pending_.back().end);
  const signal end = signals_.next(info.owner);
  std::vector<ze_event_handle_t> awaited_handles;
  for (const signal& each : awaited) {
    awaited_handles.push_back(each->native.get());
    used.push_back(each);
  }
  // It is listed first, since a failure may leave a part of it running.
  batch& current = pending_.emplace_back(batch{std::move(used)});
  if (!immediate_list()) current.list = create_list({info.owner, info.target}, group);
  ze_command_list_handle_t list = immediate_list() ? immediate_list() : current.list.get();

  if (write && !is_fenced) append_barrier(list);
  if (!awaited.empty()) append_barrier(list, nullptr, std::move(awaited_handles));
  if (write) write(list);
  append_barrier(list, end->native.get());
  if (!immediate_list()) execute(current);
  return current.end = end;
}

void zero_queue::execute(batch& closed) {
  ze_command_list_handle_t list = closed.list.get();
  api().zeCommandListClose(list);
  const ze_fence_desc_t description{ZE_STRUCTURE_TYPE_FENCE_DESC};
  auto fence = api().zeFenceCreate.create(api().zeFenceDestroy, executor_.get(), &description);
  api().zeCommandQueueExecuteCommandLists(executor_.get(), 1, &list, fence.get());
  closed.fence = std::move(fence);
}

std::optional<range> zero_queue::suggest_local_range(const launch_command& launch) {
  return suggest_group_size(launch);
}

void zero_queue::wait() {
  std::unique_lock lock(mutex);
  const signal end = mark_end();
  if (!end) return;
  lock.unlock();
  await(end);
  lock.lock();
  retire_through(end);
}

void zero_queue::expose() {
  const std::lock_guard lock(mutex);
  is_exposed_ = true;
}

native_site zero_queue::site() const {
  return {info.owner, info.target, id.handle, 0, immediate_list() != nullptr};
}

signal zero_queue::mark_end() {
  if (is_exposed_ || (!pending_.empty() && !pending_.back().end)) return append({}, {});
  return pending_.empty() ? nullptr : pending_.back().end;
}

void zero_queue::retire_if_free() {
  const std::unique_lock lock(mutex, std::try_to_lock);
  if (lock && !recorder) retire();
}

void zero_queue::retire() {
  for (;;) {
    const auto oldest =
        std::ranges::find_if(pending_, [](const batch& each) { return !!each.end; });
    if (oldest == pending_.end() || !is_signalled(oldest->end)) return;
    retire_through(signal(oldest->end));
  }
}

void zero_queue::retire_through(const signal& reached) {
  const auto last = std::ranges::find(pending_, reached, &batch::end);
  if (last == pending_.end()) return;
  // A list is in use until its fence, which comes just after its last command.
  for (auto each = pending_.begin(); each != std::next(last); ++each) {
    if (each->fence.get()) api().zeFenceHostSynchronize(each->fence.get(), no_timeout);
  }
  // They end after the list is consistent again, since their destructors may come back here.
  const std::vector<batch> ended(std::make_move_iterator(pending_.begin()),
                                 std::make_move_iterator(std::next(last)));
  pending_.erase(pending_.begin(), std::next(last));
}

queue create_immediate_queue(const context& owner, const device& target) {
  const queue_group group = find_queue_group(target);
  const ze_command_queue_desc_t description = describe_queue(group);
  auto list = api().zeCommandListCreateImmediate.create(
      api().zeCommandListDestroy, handle_of(owner), handle_of(target), &description);
  return access::wrap<queue>(std::make_shared<zero_queue>(
      std::move(list), owned<ze_command_queue_handle_t>(), owner, group));
}

}  // namespace zero

level_zero::queue_handle interop<backend::level_zero>::queue_at(const native_site& site) {
  if (site.queue_is_list) return native_cast<ze_command_list_handle_t>(site.queue);
  return native_cast<ze_command_queue_handle_t>(site.queue);
}

level_zero::queue_handle interop<backend::level_zero>::get_native(const queue& value) {
  export_handle(value);
  return queue_at(impl_as<zero::zero_queue>(value).site());
}

queue interop<backend::level_zero>::make_queue(const level_zero::queue_input& native,
                                               const context& owner) {
  using namespace zero;
  require_handle(std::visit([](auto handle) { return erase_type(handle); }, native.handle));
  const queue_group group = find_queue_group(info(owner).devices.front(), native.ordinal);
  owned<ze_command_list_handle_t> immediate;
  owned<ze_command_queue_handle_t> executor;
  if (const auto* list = std::get_if<ze_command_list_handle_t>(&native.handle)) {
    immediate = adopt(*list, native.rule, api().zeCommandListDestroy);
  } else {
    executor = adopt(std::get<ze_command_queue_handle_t>(native.handle), native.rule,
                     api().zeCommandQueueDestroy);
  }
  auto made = std::make_shared<zero_queue>(std::move(immediate), std::move(executor), owner, group);
  made->expose();
  return access::wrap<queue>(std::move(made));
}

event interop<backend::level_zero>::make_event(const level_zero::input<ze_event_handle_t>& native,
                                               const context& owner) {
  using namespace zero;
  require_handle(erase_type(native.handle));
  auto held = std::make_shared<native_event>(
      native_event{nullptr, adopt(native.handle, native.rule, api().zeEventDestroy)});
  return access::wrap<event>(
      std::make_shared<zero_event>(std::move(held), owner, std::weak_ptr<zero_queue>()));
}

}  // namespace gpumock::rt::detail
