// Native handles, raw arguments and graphs.
#define CL_ENABLE_BETA_EXTENSIONS
#include <CL/cl_ext.h>
#include <level_zero/ze_api.h>
#include <sycl/backend/opencl.hpp>
#include <sycl/ext/oneapi/backend/level_zero.hpp>

#include <algorithm>

#include "scenario.hpp"

#define OPENCL_EXTENSION(queue, name)                                   \
  reinterpret_cast<name##_fn>(clGetExtensionFunctionAddressForPlatform( \
      sycl::get_native<opencl>((queue).get_device().get_platform()), #name))

namespace {

namespace experimental = sycl::ext::oneapi::experimental;
using sycl::ext::oneapi::level_zero::ownership;
using sycl::usm::alloc;

constexpr auto opencl = sycl::backend::opencl;
constexpr auto level_zero = sycl::backend::ext_oneapi_level_zero;

void check_works(sycl::queue queue) {
  const std::vector<int> input = counting_from(1);
  const Usm memory(queue);
  const sycl::event done = scale(queue, memory, 2, {upload(queue, memory, input)});
  CHECK(download(queue, memory, {done}) == times(2, input));
  queue.wait();
}

void borrowed_queue(sycl::queue& queue) {
  if (queue.get_backend() == opencl) {
    const cl_command_queue native = sycl::get_native<opencl>(queue);
    check_works(sycl::make_queue<opencl>(native, queue.get_context()));
    CHECK(clReleaseCommandQueue(native) == CL_SUCCESS);
  } else {
    check_works(
        sycl::make_queue<level_zero>({sycl::get_native<level_zero>(queue), queue.get_device(),
                                      ownership::keep, properties_of(queue)},
                                     queue.get_context()));
  }
  check_works(queue);
}

void adopted_queue(sycl::queue& queue) {
  const sycl::context context = queue.get_context();
  if (queue.get_backend() == opencl) {
    const cl_context native_context = sycl::get_native<opencl>(context);
    const cl_command_queue native = clCreateCommandQueueWithProperties(
        native_context, sycl::get_native<opencl>(queue.get_device()), nullptr, nullptr);
    // DPC++ takes no reference of its own.
    check_works(sycl::make_queue<opencl>(native, context));
    CHECK(clReleaseCommandQueue(native) == CL_SUCCESS);
    CHECK(clReleaseContext(native_context) == CL_SUCCESS);
    return;
  }
  constexpr ze_command_queue_flags_t in_order_flag = 2;  // newer than Debian's headers
  const ze_command_queue_desc_t desc{.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                     .flags = in_order_flag,
                                     .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
  ze_command_list_handle_t native = nullptr;
  CHECK(zeCommandListCreateImmediate(sycl::get_native<level_zero>(context),
                                     sycl::get_native<level_zero>(queue.get_device()), &desc,
                                     &native) == ZE_RESULT_SUCCESS);
  check_works(sycl::make_queue<level_zero>(
      {native, queue.get_device(), ownership::transfer, properties_of(queue)}, context));
}

void native_event(sycl::queue& queue) {
  const Usm memory(queue, alloc::host);
  const sycl::event done = queue.memset(memory.get(), 1, bytes);
  if (queue.get_backend() == opencl) {
    for (cl_event native : sycl::get_native<opencl>(done)) {
      CHECK(clWaitForEvents(1, &native) == CL_SUCCESS && clReleaseEvent(native) == CL_SUCCESS);
    }
  } else {
    const ze_event_handle_t native = sycl::get_native<level_zero>(done);
    CHECK(zeEventHostSynchronize(native, UINT64_MAX) == ZE_RESULT_SUCCESS);
  }
  CHECK(memory.get()[count - 1] == 0x01010101);
}

// A kernel object takes the lambda's captures as its arguments.
void raw_kernel_arg(sycl::queue& queue) {
  const sycl::kernel_id id = scale_id();
  const sycl::kernel kernel = sycl::get_kernel_bundle<sycl::bundle_state::executable>(
                                  queue.get_context(), {queue.get_device()}, {id})
                                  .get_kernel(id);
  const std::vector<int> input = counting_from(1);
  const Usm memory(queue);
  upload(queue, memory, input).wait();
  const int factor = 4;
  const sycl::event done = queue.submit([&](sycl::handler& handler) {
    handler.set_args(memory.get(), experimental::raw_kernel_arg(&factor, sizeof factor));
    handler.parallel_for(sycl::range(count), kernel);
  });
  CHECK(download(queue, memory, {done}) == times(4, input));
}

// Records a kernel, what `record_copy` adds, and another kernel.
template <typename RecordCopy>
void replay_around(sycl::queue& queue, RecordCopy record_copy) {
  const Usm from(queue, alloc::shared);
  const Usm to(queue, alloc::shared);
  experimental::command_graph graph(queue);
  graph.begin_recording(queue);
  scale(queue, to, 3, {record_copy(to.get(), from.get(), scale(queue, from, 2))});
  graph.end_recording();
  const auto executable = graph.finalize();
  for (int runs = 1; runs <= 3; ++runs) {
    std::ranges::copy(counting_from(runs), from.get());
    for (int run = 0; run < runs; ++run) queue.ext_oneapi_graph(executable);
    queue.wait();
    CHECK(download(queue, to) == times(3 << runs, counting_from(runs)));
  }
}

void graph(sycl::queue& queue) {
  replay_around(queue, [&](int* to, const int* from, const sycl::event& after) {
    return queue.memcpy(to, from, bytes, after);
  });
}

void graph_with_native_command(sycl::queue& queue) {
  replay_around(queue, [&](int* to, const int* from, const sycl::event& after) {
    const auto record =
        queue.get_backend() == opencl ? OPENCL_EXTENSION(queue, clCommandSVMMemcpyKHR) : nullptr;
    return queue.submit([&](sycl::handler& handler) {
      handler.depends_on(after);
      handler.ext_codeplay_enqueue_native_command([=](sycl::interop_handle native) {
        if (record) {
          CHECK(record(native.ext_codeplay_get_native_graph<opencl>(), nullptr, nullptr, to, from,
                       bytes, 0, nullptr, nullptr, nullptr) == CL_SUCCESS);
        } else {
          CHECK(zeCommandListAppendMemoryCopy(native.ext_codeplay_get_native_graph<level_zero>(),
                                              to, from, bytes, nullptr, 0,
                                              nullptr) == ZE_RESULT_SUCCESS);
        }
      });
    });
  });
}

void branching_graph(sycl::queue& queue) {
  const Usm left(queue, alloc::shared);
  const Usm right(queue, alloc::shared);
  std::fill_n(left.get(), count, 1);
  std::fill_n(right.get(), count, 1);
  experimental::command_graph graph(queue);
  graph.begin_recording(queue);
  const sycl::event root = scale(queue, left, 2);
  const sycl::event one = scale(queue, left, 3, {root});
  const sycl::event other = scale(queue, right, 5, {root});
  scale(queue, right, 7, {one, other});
  graph.end_recording();
  const auto executable = graph.finalize();
  queue.ext_oneapi_graph(executable, queue.ext_oneapi_graph(executable)).wait();
  CHECK(left.get()[9] == 6 * 6 && right.get()[9] == 35 * 35);
}

}  // namespace

Scenarios interop_scenarios() {
  return {{"borrowed_queue", borrowed_queue},
          {"adopted_queue", adopted_queue},
          {"native_event", native_event},
          {"raw_kernel_arg", raw_kernel_arg},
          {"graph", graph},
          {"graph_with_native_command", graph_with_native_command},
          {"branching_graph", branching_graph}};
}
