// Queues, their commands and their events.
#include <CL/cl_ext.h>

#include <array>
#include <atomic>
#include <mutex>

#include "cleanup.hpp"
#include "lowering.hpp"
#include "opencl/objects.hpp"

namespace gpumock::rt::detail::ocl {
namespace {

class opencl_event final : public holding<event_impl, cl_event> {
 public:
  opencl_event(reference<cl_event> owned, const context& owner, std::weak_ptr<queue_impl> source)
      : holding(std::move(owned), event_info{owner}), source_(std::move(source)) {}

  void wait() override {
    cl_event awaited = handle();
    api().clWaitForEvents(1, &awaited);
    // NVIDIA's wait succeeds for an event that has failed.
    has_succeeded();
  }

  bool is_complete() override {
    flush_source();
    return has_succeeded();
  }

  // Throws if the command has failed.
  bool has_succeeded() const {
    const auto& query = api().clGetEventInfo;
    const auto status = query.value<cl_int>(handle(), CL_EVENT_COMMAND_EXECUTION_STATUS);
    if (status >= 0) return status == CL_COMPLETE;
    throw exception(errc::event, "the command failed with " + describe_code(status), query.name,
                    status);
  }

  // A command need not start until its queue is flushed, and neither a poll nor another queue's
  // wait list does that. A queue that is gone was flushed by its release.
  void flush_source(const queue_impl* unless = nullptr) {
    if (flushed_) return;
    const std::shared_ptr<queue_impl> source = source_.lock();
    if (!source || source.get() == unless) return;
    source->flush();
    flushed_ = true;
  }

 private:
  std::weak_ptr<queue_impl> source_;
  std::atomic<bool> flushed_ = false;
};

cl_int set_argument(cl_kernel target, cl_uint index, const buffer& memory) {
  cl_mem handle = handle_of(memory);
  return api().clSetKernelArg.unchecked(target, index, sizeof handle, &handle);
}

cl_int set_argument(cl_kernel target, cl_uint index, const local_memory& memory) {
  return api().clSetKernelArg.unchecked(target, index, memory.byte_size, nullptr);
}

cl_int set_argument(cl_kernel target, cl_uint index, const raw_kernel_arg& raw) {
  return api().clSetKernelArg.unchecked(target, index, raw.bytes().size(), raw.bytes().data());
}

// Turns one command into its clEnqueue* call.
struct enqueuer {
  const queue_info& place;
  cl_command_queue target;
  std::vector<cl_event> wait_list;

  reference<cl_event> operator()(const empty_command& /*work*/) const {
    return enqueue(api().clEnqueueMarkerWithWaitList);
  }

  reference<cl_event> operator()(const write_command& work) const {
    return enqueue(api().clEnqueueWriteBuffer, handle_of(work.destination.get_buffer()), CL_FALSE,
                   work.destination.byte_offset(), work.source.size(), work.source.data());
  }

  reference<cl_event> operator()(const read_command& work) const {
    return enqueue(api().clEnqueueReadBuffer, handle_of(work.source.get_buffer()), CL_FALSE,
                   work.source.byte_offset(), work.source.byte_size(), work.destination.data());
  }

  reference<cl_event> operator()(const copy_command& work) const {
    return enqueue(api().clEnqueueCopyBuffer, handle_of(work.source.get_buffer()),
                   handle_of(work.destination.get_buffer()), work.source.byte_offset(),
                   work.destination.byte_offset(), work.source.byte_size());
  }

  reference<cl_event> operator()(const fill_command& work) const {
    return enqueue(api().clEnqueueFillBuffer, handle_of(work.destination.get_buffer()),
                   work.pattern.data(), work.pattern.size(), work.destination.byte_offset(),
                   work.destination.byte_size());
  }

  reference<cl_event> operator()(const launch_command& work) const {
    const range& global = work.size.get_global_range();
    const std::optional<range>& local = work.size.get_local_range();
    const auto arguments_lock = set_arguments(work);
    return enqueue(api().clEnqueueNDRangeKernel, handle_of(work.function), global.dimensions(),
                   nullptr, global.sizes().data(), local ? local->sizes().data() : nullptr);
  }

  reference<cl_event> operator()(const native_command& work) const {
    enqueue(api().clEnqueueBarrierWithWaitList);
    // OpenCL keeps what its commands use.
    keep_alive unneeded;
    work.run({place.owner, place.target, erase_type(target)}, unneeded);
    return marker({});
  }

  reference<cl_event> operator()(const replay_command& work) const {
    // The graph runs on a queue of its own, so the order of this one takes an event too.
    const reference<cl_event> start = place.in_order ? marker(wait_list) : nullptr;
    api().clFlush(target);
    const auto end = start_replay(work.graph, start ? std::vector{start.get()} : wait_list);
    reference<cl_event> joined;
    const auto join = [&] { joined = marker({end.get()}); };
    // Even after a failure, waiting for this queue must cover the replay.
    undo_on_failure(join, join);
    return joined;
  }

  // With an empty list, it waits for all earlier commands.
  reference<cl_event> marker(std::vector<cl_event> awaited) const {
    return enqueuer{place, target, std::move(awaited)}(empty_command{});
  }

  reference<cl_event> enqueue(const auto& function, auto... arguments) const {
    cl_event done = nullptr;
    function(target, arguments..., wait_list.size(), wait_list.empty() ? nullptr : wait_list.data(),
             &done);
    return reference<cl_event>(done);
  }
};

class opencl_queue final : public holding<queue_impl, cl_command_queue>,
                           public std::enable_shared_from_this<opencl_queue> {
 public:
  using holding::holding;

  event submit(const command& work, std::span<const event> after) override {
    for (const event& dependency : after) impl_as<opencl_event>(dependency).flush_source(this);
    reference<cl_event> done = enqueue(info, handle(), work, handles_of(after));
    return access::wrap<event>(
        std::make_shared<opencl_event>(std::move(done), info.owner, weak_from_this()));
  }

  std::optional<range> suggest_local_range(const launch_command& launch) override {
    constexpr const char* name = "clGetKernelSuggestedLocalWorkSizeKHR";
    const auto suggest = opencl::get_extension_function<clGetKernelSuggestedLocalWorkSizeKHR_fn>(
        info.target, "cl_khr_suggested_local_work_size", name);
    if (!suggest) return std::nullopt;

    const range& global = launch.size.get_global_range();
    std::array<std::size_t, 3> local{};
    const auto arguments_lock = set_arguments(launch);
    check(name, suggest(handle(), handle_of(launch.function), global.dimensions(), nullptr,
                        global.sizes().data(), local.data()));
    return range_of(global.dimensions(), local);
  }

  void flush() override { api().clFlush(handle()); }
  void wait() override { api().clFinish(handle()); }
};

}  // namespace

std::unique_lock<std::mutex> set_arguments(const launch_command& launch) {
  cl_kernel target = handle_of(launch.function);
  std::unique_lock lock(argument_mutex(launch.function));
  for (cl_uint index = 0; index < launch.arguments.size(); ++index) {
    const cl_int code =
        std::visit([&](const auto& value) { return set_argument(target, index, value); },
                   access::value(launch.arguments[index]));
    if (code == CL_SUCCESS) continue;
    throw call_failure(api().clSetKernelArg.name, code,
                       describe_argument(launch.function.name(), index));
  }
  return lock;
}

reference<cl_event> enqueue(const queue_info& place, cl_command_queue target, const command& work,
                            std::vector<cl_event> wait_list) {
  return std::visit(enqueuer{place, target, std::move(wait_list)}, work);
}

queue wrap_queue(reference<cl_command_queue> owned, queue_info facts) {
  return access::wrap<queue>(std::make_shared<opencl_queue>(std::move(owned), std::move(facts)));
}

event wrap_foreign_event(reference<cl_event> owned, const context& owner) {
  return access::wrap<event>(
      std::make_shared<opencl_event>(std::move(owned), owner, std::weak_ptr<queue_impl>()));
}

}  // namespace gpumock::rt::detail::ocl
