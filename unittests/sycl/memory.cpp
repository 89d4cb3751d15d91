// Unified shared memory and buffers.
#include <algorithm>

#include "scenario.hpp"

using sycl::usm::alloc;

class Scale;

sycl::event scale(sycl::queue& queue, const Usm& memory, int factor,
                  const std::vector<sycl::event>& after) {
  int* values = memory.get();
  return queue.parallel_for<Scale>(count, after, [=](sycl::id<1> i) { values[i] *= factor; });
}

sycl::event scale(sycl::queue& queue, sycl::buffer<int>& buffer, int factor) {
  return queue.submit([&](sycl::handler& handler) {
    const sycl::accessor values(buffer, handler);
    handler.parallel_for(buffer.size(), [=](sycl::id<1> i) { values[i] *= factor; });
  });
}

sycl::kernel_id scale_id() { return sycl::get_kernel_id<Scale>(); }

namespace {

void usm_copies(sycl::queue& queue) {
  const std::vector<int> input = counting_from(1);
  for (const alloc from_kind : {alloc::host, alloc::device, alloc::shared}) {
    for (const alloc to_kind : {alloc::host, alloc::device, alloc::shared}) {
      const Usm from(queue, from_kind);
      const Usm to(queue, to_kind);
      CHECK(sycl::get_pointer_type(from.get() + 5, queue.get_context()) == from_kind);
      CHECK(sycl::get_pointer_device(from.get(), queue.get_context()) == queue.get_device());
      sycl::event done = queue.copy(from.get(), to.get(), count, upload(queue, from, input));
      done = queue.memset(to.get() + 2, 1, sizeof(int), done);
      std::vector<int> expected = input;
      expected[2] = 0x01010101;
      CHECK(download(queue, to, {done}) == expected);
    }
  }
  CHECK(sycl::get_pointer_type(input.data(), queue.get_context()) == alloc::unknown);
}

void usm_hints(sycl::queue& queue) {
  const Usm shared(queue, alloc::shared);
  std::ranges::copy(counting_from(1), shared.get());
  sycl::event done = queue.prefetch(shared.get(), bytes);
  done = queue.mem_advise(shared.get(), bytes, 0, done);
  scale(queue, shared, 2, {done}).wait();
  CHECK(shared.get()[4] == 10);
}

void large_usm(sycl::queue& queue) {
  constexpr std::size_t size = 64 << 20;
  char* memory = sycl::aligned_alloc_device<char>(128, size, queue);
  CHECK(memory && reinterpret_cast<std::uintptr_t>(memory) % 128 == 0);
  char last = 0;
  queue.memcpy(&last, memory + size - 1, 1, queue.memset(memory + size - 8, 7, 8)).wait();
  CHECK(last == 7);
  sycl::free(memory, queue);
}

void buffers(sycl::queue& queue) {
  std::vector<int> input = counting_from(1);
  std::vector<int> output(count);
  {
    sycl::buffer<int> from(input);
    sycl::buffer<int> between{count};
    sycl::buffer<int> to(output);
    const auto copy = [&](sycl::buffer<int>& source, sycl::buffer<int>& destination) {
      queue.submit([&](sycl::handler& handler) {
        handler.copy(sycl::accessor(source, handler, sycl::read_only),
                     sycl::accessor(destination, handler, sycl::write_only, sycl::no_init));
      });
    };
    scale(queue, from, 2);
    copy(from, between);
    {
      const sycl::host_accessor values(between);
      CHECK(values[4] == 10);
      for (int& value : values) value *= 3;
    }
    copy(between, to);
    scale(queue, to, 5);
  }
  CHECK(input == times(2, counting_from(1)));
  CHECK(output == times(30, counting_from(1)));
}

void buffer_regions(sycl::queue& queue) {
  const std::vector<int> input = counting_from(0);
  std::vector<int> corner(4);
  sycl::buffer<int, 2> square(input.data(), {16, 16});
  queue
      .submit([&](sycl::handler& handler) {
        handler.copy(square.get_access<sycl::access::mode::read>(handler, {2, 2}, {1, 3}),
                     corner.data());
      })
      .wait();
  CHECK(corner == std::vector{19, 20, 35, 36});

  sycl::buffer<int> line{count};
  queue.submit([&](sycl::handler& handler) { handler.fill(sycl::accessor(line, handler), 7); });
  queue.submit([&](sycl::handler& handler) {
    handler.copy(input.data(), sycl::accessor(line, handler, sycl::range(2), sycl::id(8)));
  });
  const sycl::host_accessor values(line, sycl::read_only);
  CHECK(values[7] == 7 && values[8] == 0 && values[9] == 1 && values[10] == 7);
}

void host_pointer_buffers(sycl::queue& queue) {
  alignas(4096) static int values[count];
  std::ranges::copy(counting_from(1), values);
  {
    sycl::buffer<int> buffer(values, count, sycl::property::buffer::use_host_ptr{});
    scale(queue, buffer, 2);
    sycl::host_accessor{buffer}[0] = 50;
    scale(queue, buffer, 2);
  }
  CHECK(values[0] == 100 && values[1] == 8);
}

void sub_buffers(sycl::queue& queue) {
  std::vector<int> values(4 * count, 1);
  {
    sycl::buffer<int> whole(values);
    sycl::buffer<int> third(whole, 2 * count, count);
    sycl::buffer<int> last(whole, 3 * count, count);
    scale(queue, whole, 2);
    scale(queue, third, 3);
    scale(queue, last, 5);
    CHECK(sycl::host_accessor(last, sycl::read_only)[0] == 10);
  }
  CHECK(values[2 * count - 1] == 2 && values[2 * count] == 6 && values.back() == 10);
}

// One context for them all, and then a context for each.
void share_between(const std::vector<sycl::device>& devices,
                   const sycl::property_list& properties) {
  CHECK(devices.size() >= 2);
  const sycl::context common(devices);
  for (const bool has_common_context : {true, false}) {
    const auto queue_on = [&](const sycl::device& device) {
      return sycl::queue(has_common_context ? common : sycl::context(device), device, properties);
    };
    sycl::queue first = queue_on(devices[0]);
    sycl::queue second = queue_on(devices[1]);
    std::vector<int> values = counting_from(1);
    {
      sycl::buffer<int> buffer(values);
      scale(first, buffer, 2);
      scale(second, buffer, 3);
      scale(first, buffer, 5);
    }
    CHECK(values == times(30, counting_from(1)));

    const Usm here(first);
    const Usm there(second);
    std::vector<int> staged(count);
    sycl::event done = first.memcpy(staged.data(), here.get(), bytes, upload(first, here, values));
    done = second.memcpy(there.get(), staged.data(), bytes, done);
    CHECK(download(second, there, {scale(second, there, 2, {done})}) == times(2, values));
  }
}

void two_devices(sycl::queue& queue) {
  share_between(queue.get_device().get_platform().get_devices(), properties_of(queue));
}

void sub_devices(sycl::queue& queue) {
  using sycl::info::partition_property;
  const sycl::device device = queue.get_device();
  const auto ways = device.get_info<sycl::info::device::partition_properties>();
  share_between(std::ranges::count(ways, partition_property::partition_equally) != 0
                    ? device.create_sub_devices<partition_property::partition_equally>(
                          device.get_info<sycl::info::device::max_compute_units>() / 2)
                    : device.create_sub_devices<partition_property::partition_by_affinity_domain>(
                          sycl::info::partition_affinity_domain::next_partitionable),
                properties_of(queue));
}

}  // namespace

Scenarios memory_scenarios() {
  return {{"usm_copies", usm_copies},         {"usm_hints", usm_hints},
          {"large_usm", large_usm},           {"buffers", buffers},
          {"buffer_regions", buffer_regions}, {"host_pointer_buffers", host_pointer_buffers},
          {"sub_buffers", sub_buffers},       {"two_devices", two_devices},
          {"sub_devices", sub_devices}};
}
