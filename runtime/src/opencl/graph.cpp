// Graphs. A command buffer cannot copy to or from the host, so a graph is a sequence of command
// buffers and such copies. They run on an in-order queue of the graph's own, which has the
// properties that the device demands, and keeps replays apart.
#include <variant>

#include "lowering.hpp"
#include "opencl/command_buffer.hpp"

namespace gpumock::rt::detail {
namespace ocl {
namespace {

// PoCL 3 reads a recorded launch's arguments from the kernel, so each launch needs its own.
kernel twin_of(const kernel& original) {
  auto* source = api().clGetKernelInfo.value<cl_program>(handle_of(original), CL_KERNEL_PROGRAM);
  return wrap<kernel>(create(api().clCreateKernel, source, info(original).name.c_str()),
                      info(original));
}

class opencl_executable final : public executable_impl {
 public:
  opencl_executable(const graph_info& where, std::span<const graph_node> nodes, keep_alive& used)
      : executable_impl(identity_of(this), where),
        place_{where.owner, where.target, /*in_order=*/true},
        functions_(where.target),
        runner_(create(api().clCreateCommandQueue, handle_of(where.owner), handle_of(where.target),
                       functions_.queue_properties())) {
    const std::vector<bool> barriers = place_barriers(nodes);
    for (std::size_t index = 0; index < nodes.size(); ++index) {
      if (barriers[index] && open_buffer()) functions_.add_barrier(open_buffer());
      add(nodes[index].work, used);
    }
    for (const step& each : steps_) {
      if (const auto* part = std::get_if<command_buffer>(&each)) functions_.finalize(part->get());
    }
  }

  // A command buffer does not hold its kernels' arguments.
  ~opencl_executable() override {
    if (has_replayed_) clean_up([this] { finish(); });
  }

  reference<cl_event> replay(std::vector<cl_event> wait_list) {
    const std::lock_guard lock(mutex_);
    if (std::exchange(has_replayed_, true) && !functions_.can_enqueue_while_pending()) finish();
    reference<cl_event> end;
    undo_on_failure(
        [&] {
          if (!wait_list.empty()) run(empty_command{}, std::move(wait_list));
          for (const step& each : steps_) {
            if (const auto* part = std::get_if<command_buffer>(&each)) {
              functions_.enqueue(part->get());
            } else {
              run(std::get<command>(each));
            }
          }
          end = run(empty_command{});
          api().clFlush(runner_.get());
        },
        // The caller has nothing with which to wait for the steps that did start.
        [&] { finish(); });
    return end;
  }

  cl_command_buffer_khr share() const {
    if (steps_.size() != 1 || !open_buffer()) {
      throw exception(errc::invalid,
                      "the graph is empty or copies to or from the host, and so is "
                      "not one command buffer");
    }
    functions_.retain(open_buffer());
    return open_buffer();
  }

 private:
  using step = std::variant<command_buffer, command>;

  void add(const command& work, keep_alive& used) {
    if (const auto* copy = std::get_if<copy_command>(&work)) {
      functions_.add(need_buffer(), *copy);
    } else if (const auto* fill = std::get_if<fill_command>(&work)) {
      functions_.add(need_buffer(), *fill);
    } else if (const auto* launch = std::get_if<launch_command>(&work)) {
      const kernel own = twin_of(launch->function);
      used.push_back(access::pointer(own));
      functions_.add(need_buffer(), launch_command{own, launch->size, launch->arguments});
    } else if (const auto* native = std::get_if<native_command>(&work)) {
      native->run({info.owner, info.target, erase_type(runner_.get()), erase_type(need_buffer())},
                  used);
    } else if (!std::holds_alternative<empty_command>(work)) {
      steps_.emplace_back(std::in_place_type<command>, work);
    }
  }

  cl_command_buffer_khr open_buffer() const {
    const auto* last = steps_.empty() ? nullptr : std::get_if<command_buffer>(&steps_.back());
    return last ? last->get() : nullptr;
  }

  cl_command_buffer_khr need_buffer() {
    if (!open_buffer()) steps_.emplace_back(functions_.create(runner_.get()));
    return open_buffer();
  }

  reference<cl_event> run(const command& work, std::vector<cl_event> wait_list = {}) const {
    return enqueue(place_, runner_.get(), work, std::move(wait_list));
  }

  void finish() const { api().clFinish(runner_.get()); }

  queue_info place_;
  command_buffer_api functions_;
  reference<cl_command_queue> runner_;
  std::vector<step> steps_;
  std::mutex mutex_;
  bool has_replayed_ = false;
};

}  // namespace

executable_graph build_command_buffers(const graph_info& where, std::span<const graph_node> nodes,
                                       keep_alive& kept) {
  return access::wrap<executable_graph>(std::make_shared<opencl_executable>(where, nodes, kept));
}

reference<cl_event> start_replay(const executable_graph& graph, std::vector<cl_event> wait_list) {
  return impl_as<opencl_executable>(graph).replay(std::move(wait_list));
}

}  // namespace ocl

cl_command_buffer_khr interop<backend::opencl>::get_native(const executable_graph& value) {
  return impl_as<ocl::opencl_executable>(value).share();
}

}  // namespace gpumock::rt::detail
