// Kernels, events, host tasks, bundles and queries.
#include <algorithm>
#include <thread>

#include "scenario.hpp"

class Specialized;

constexpr sycl::specialization_id<int> setting{3};

namespace {

using sycl::usm::alloc;

void kernel(sycl::queue& queue) {
  const std::vector<int> input = counting_from(1);
  const Usm memory(queue);
  const sycl::event doubled = scale(queue, memory, 2, {upload(queue, memory, input)});
  CHECK(download(queue, memory, {scale(queue, memory, 3, {doubled})}) == times(6, input));
}

void work_groups(sycl::queue& queue) {
  const Usm memory(queue, alloc::shared);
  int* output = memory.get();
  queue
      .submit([&](sycl::handler& handler) {
        const sycl::local_accessor<int> scratch(10, handler);
        handler.parallel_for(sycl::nd_range<2>({8, 32}, {2, 16}), [=](sycl::nd_item<2> i) {
          if (i.get_local_linear_id() == 31) scratch[0] = scratch.byte_size();
          sycl::group_barrier(i.get_group());
          if (i.get_global_linear_id() != 0) return;
          for (int dimension = 0; dimension < 2; ++dimension) {
            output[dimension] = i.get_global_range(dimension);
            output[2 + dimension] = i.get_local_range(dimension);
          }
          output[4] = scratch[0];
        });
      })
      .wait();
  CHECK(std::vector(output, output + 5) == std::vector{8, 32, 2, 16, 40});
}

void usm_fill(sycl::queue& queue) {
  const Usm memory(queue);
  CHECK(download(queue, memory, {queue.fill(memory.get(), 7, count)}) == std::vector(count, 7));
}

void host_tasks(sycl::queue& queue) {
  sycl::queue other = sibling_of(queue);
  const Usm host(queue, alloc::host);
  const Usm device(queue);
  int seen = 0;
  sycl::event done;
  const auto on_host = [&](auto task) {
    done = queue.submit([&](sycl::handler& handler) {
      handler.depends_on(done);
      handler.host_task(task);
    });
  };
  for (int round = 1; round <= 5; ++round) {
    on_host([&, round] { std::fill_n(host.get(), count, round); });
    done = other.memcpy(device.get(), host.get(), bytes, done);
    done = scale(queue, device, 2, {done});
    done = other.memcpy(host.get(), device.get(), bytes, done);
    on_host([&] { seen += host.get()[count - 1]; });
  }
  done.wait();
  CHECK(seen == 30);

  std::vector<int> values = counting_from(1);
  {
    sycl::buffer<int> buffer(values);
    scale(queue, buffer, 2);
    queue.submit([&](sycl::handler& handler) {
      const sycl::accessor access(buffer, handler, sycl::read_write_host_task);
      handler.host_task([=] { access[0] += 1; });
    });
    scale(other, buffer, 2);
  }
  CHECK(values[0] == 6 && values[1] == 8);
}

void barriers(sycl::queue& queue) {
  sycl::queue other = sibling_of(queue);
  const std::vector<int> input = counting_from(1);
  const Usm first(queue);
  const Usm second(queue);
  upload(queue, first, input);
  upload(queue, second, input);
  queue.ext_oneapi_submit_barrier();
  other.ext_oneapi_submit_barrier({scale(queue, first, 2), scale(queue, second, 3)});
  CHECK(download(other, first) == times(2, input));
  CHECK(download(other, second) == times(3, input));
}

void polling(sycl::queue& queue) {
  const Usm memory(queue, alloc::host);
  const sycl::event done = queue.memset(memory.get(), 1, bytes);
  while (done.get_info<sycl::info::event::command_execution_status>() !=
         sycl::info::event_command_status::complete) {
    std::this_thread::yield();
  }
  CHECK(memory.get()[count - 1] == 0x01010101);
}

void profiling(sycl::queue& queue) {
  namespace when = sycl::info::event_profiling;
  const sycl::property::queue::enable_profiling enabled;
  sycl::queue timed(queue.get_context(), queue.get_device(),
                    queue.is_in_order()
                        ? sycl::property_list{enabled, sycl::property::queue::in_order{}}
                        : sycl::property_list{enabled});
  const std::vector<int> input = counting_from(1);
  const Usm memory(timed);
  const sycl::event copied = upload(timed, memory, input);
  const sycl::event scaled = scale(timed, memory, 2, {copied});
  for (const sycl::event& event : {scaled, copied}) {
    const auto start = event.get_profiling_info<when::command_start>();
    CHECK(event.get_profiling_info<when::command_submit>() <= start);
    CHECK(start < event.get_profiling_info<when::command_end>());
  }
  CHECK(copied.get_profiling_info<when::command_end>() <=
        scaled.get_profiling_info<when::command_start>());
}

// Enough for DPC++ to recycle its events and lists, with and without waits in between.
void long_chain(sycl::queue& queue) {
  const std::vector<int> input = counting_from(1);
  const Usm memory(queue);
  sycl::event done = upload(queue, memory, input);
  for (int round = 0; round < 1501; ++round) {
    done = scale(queue, memory, -1, {done});
    if (round < 300 && round % 3 == 0) done.wait();
  }
  CHECK(download(queue, memory, {done}) == times(-1, input));
}

void without_events(sycl::queue& queue) {
  namespace enqueue = sycl::ext::oneapi::experimental;
  const Usm memory(queue);
  std::vector<int> output(count);
  for (int round = 0; round < 100; ++round) {
    enqueue::memset(queue, memory.get(), round, bytes);
    if (!queue.is_in_order()) enqueue::barrier(queue);
  }
  enqueue::memcpy(queue, output.data(), memory.get(), bytes);
  queue.wait();
  CHECK(output == std::vector(count, 99 * 0x01010101));
}

void threads(sycl::queue& queue) {
  const std::vector<int> input = counting_from(1);
  std::vector<std::vector<int>> outputs(3);
  {
    std::vector<std::jthread> workers;
    for (std::vector<int>& output : outputs) {
      workers.emplace_back([&] {
        for (int round = 0; round < 10; ++round) {
          sycl::queue own = sibling_of(queue);
          const Usm memory(own);
          output = download(own, memory, {scale(queue, memory, 2, {upload(own, memory, input)})});
        }
      });
    }
  }
  CHECK(outputs == std::vector(3, times(2, input)));
}

// A queue's destructor need not wait.
void dropped_queue(sycl::queue& queue) {
  const std::vector<int> input = counting_from(1);
  const Usm memory(queue);
  sycl::event done;
  {
    sycl::queue brief = sibling_of(queue);
    done = scale(brief, memory, 2, {upload(brief, memory, input)});
  }
  CHECK(download(queue, memory, {done}) == times(2, input));
}

void kernel_bundles(sycl::queue& queue) {
  const sycl::kernel_id id = sycl::get_kernel_id<Specialized>();
  const sycl::device device = queue.get_device();
  auto input =
      sycl::get_kernel_bundle<sycl::bundle_state::input>(queue.get_context(), {device}, {id});
  input.set_specialization_constant<setting>(9);
  const Usm memory(queue, alloc::shared);
  int* output = memory.get();
  for (const auto& bundle : {sycl::build(input), sycl::link(sycl::compile(input))}) {
    const sycl::kernel built = bundle.get_kernel(id);
    namespace info = sycl::info::kernel_device_specific;
    CHECK(built.get_info<info::work_group_size>(device) >= 64);
    CHECK(built.get_info<info::preferred_work_group_size_multiple>(device) >= 1);
    *output = 0;
    queue
        .submit([&](sycl::handler& handler) {
          handler.use_kernel_bundle(bundle);
          handler.single_task<Specialized>([=](sycl::kernel_handler constants) {
            *output = constants.get_specialization_constant<setting>();
          });
        })
        .wait();
    CHECK(*output == 9);
  }
}

template <typename... Queries, typename Object>
void ask(const Object& object) {
  (static_cast<void>(object.template get_info<Queries>()), ...);
}

void queries(sycl::queue& queue) {
  using namespace sycl::info::device;
  const sycl::device gpu = queue.get_device();
  ask<device_type, vendor_id, max_compute_units, max_work_item_dimensions, max_work_item_sizes<3>,
      max_num_sub_groups, sub_group_sizes, preferred_vector_width_int, native_vector_width_half,
      max_clock_frequency, address_bits, max_mem_alloc_size, max_read_image_args, image2d_max_width,
      max_samplers, max_parameter_size, mem_base_addr_align, half_fp_config, single_fp_config,
      double_fp_config, global_mem_cache_type, global_mem_cache_line_size, global_mem_cache_size,
      local_mem_type, local_mem_size, error_correction_support, atomic_memory_order_capabilities,
      atomic_fence_order_capabilities, atomic_memory_scope_capabilities,
      atomic_fence_scope_capabilities, profiling_timer_resolution, is_available,
      built_in_kernel_ids, name, vendor, driver_version, version, backend_version, aspects,
      partition_max_sub_devices, partition_affinity_domains, partition_type_property>(gpu);
  ask<sycl::info::platform::name, sycl::info::platform::vendor, sycl::info::platform::version>(
      gpu.get_platform());
  CHECK(gpu.get_info<global_mem_size>() >= gpu.get_info<max_mem_alloc_size>());
  if (gpu.has(sycl::aspect::ext_intel_free_memory)) {
    const auto free = gpu.get_info<sycl::ext::intel::info::device::free_memory>();
    CHECK(free > 0 && free <= gpu.get_info<global_mem_size>());
  }
  CHECK(gpu.get_info<max_work_group_size>() >= 64);
  CHECK(gpu.has(sycl::aspect::usm_device_allocations) && gpu.has(sycl::aspect::queue_profiling));
}

}  // namespace

Scenarios execution_scenarios() {
  return {{"kernel", kernel},
          {"work_groups", work_groups},
          {"usm_fill", usm_fill},
          {"host_tasks", host_tasks},
          {"barriers", barriers},
          {"polling", polling},
          {"profiling", profiling},
          {"long_chain", long_chain},
          {"without_events", without_events},
          {"threads", threads},
          {"dropped_queue", dropped_queue},
          {"kernel_bundles", kernel_bundles},
          {"queries", queries}};
}
