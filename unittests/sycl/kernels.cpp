// What kernels compute.
#include <algorithm>
#include <cassert>
#include <cmath>

#include "scenario.hpp"

constexpr sycl::specialization_id<float> gain{1.5F};
constexpr sycl::specialization_id<bool> negates{false};
constexpr sycl::specialization_id<std::array<short, 2>> biases{std::array<short, 2>{1, 2}};

namespace {

using sycl::usm::alloc;

constexpr std::size_t group_size = 64;

// DPC++ rounds a range of this size up, and wraps the kernel in a test of the id.
void rounded_range(sycl::queue& queue) {
  constexpr std::size_t prime = 4099;
  sycl::buffer<std::size_t> squares{prime};
  queue.submit([&](sycl::handler& handler) {
    const sycl::accessor output(squares, handler, sycl::write_only, sycl::no_init);
    handler.parallel_for(prime, [=](sycl::item<1> i) { output[i] = i[0] * i[0]; });
  });
  const sycl::host_accessor output(squares);
  for (std::size_t i = 0; i < prime; ++i) CHECK(output[i] == i * i);
}

void local_memory(sycl::queue& queue) {
  const Usm memory(queue, alloc::shared);
  int* values = memory.get();
  std::iota(values, values + count, 0);
  queue
      .submit([&](sycl::handler& handler) {
        const sycl::local_accessor<int, 2> tile({8, 8}, handler);
        handler.parallel_for(sycl::nd_range<2>({16, 16}, {8, 8}), [=](sycl::nd_item<2> i) {
          tile[i.get_local_id()] = values[i.get_global_linear_id()];
          sycl::group_barrier(i.get_group());
          values[i.get_global_linear_id()] = tile[i.get_local_id(1)][i.get_local_id(0)];
        });
      })
      .wait();
  for (int row = 0; row < 16; ++row) {
    for (int column = 0; column < 16; ++column)
      CHECK(values[row * 16 + column] ==
            (row / 8 * 8 + column % 8) * 16 + column / 8 * 8 + row % 8);
  }
}

void hierarchical(sycl::queue& queue) {
  const Usm memory(queue, alloc::shared);
  int* values = memory.get();
  queue
      .submit([&](sycl::handler& handler) {
        handler.parallel_for_work_group(sycl::range(4), sycl::range(64), [=](sycl::group<1> group) {
          const int base = 1000 * group.get_group_id(0);
          group.parallel_for_work_item(
              [&](sycl::h_item<1> i) { values[i.get_global_id(0)] = base + i.get_local_id(0); });
        });
      })
      .wait();
  for (int i = 0; i < int{count}; ++i) CHECK(values[i] == 1000 * (i / 64) + i % 64);
}

void reductions(sycl::queue& queue) {
  const Usm sum(queue, alloc::shared);
  *sum.get() = 5;
  queue
      .parallel_for(sycl::range(4096), sycl::reduction(sum.get(), std::plus<>()),
                    [](sycl::id<1> i, auto& total) { total += i; })
      .wait();
  CHECK(*sum.get() == 5 + 4096 * 4095 / 2);

  sycl::buffer<float> largest{1};
  sycl::buffer<long> odd{1};
  queue.submit([&](sycl::handler& handler) {
    const sycl::property::reduction::initialize_to_identity afresh;
    handler.parallel_for(sycl::nd_range<1>(4096, group_size),
                         sycl::reduction(largest, handler, sycl::maximum<>(), afresh),
                         sycl::reduction(odd, handler, sycl::plus<>(), afresh),
                         [](sycl::nd_item<1> i, auto& most, auto& tally) {
                           most.combine(i.get_global_id(0) % 1000);
                           tally += i.get_global_id(0) % 2;
                         });
  });
  CHECK(sycl::host_accessor(largest)[0] == 999 && sycl::host_accessor(odd)[0] == 2048);
}

// Each work-item gives its index in the sub-group or work-group that `choose` returns.
template <typename Choose>
void check_algorithms(sycl::queue& queue, Choose choose) {
  struct Results {
    int index, size, sum, inclusive, exclusive, bits, product, third;
    bool any, all, both;
  };
  sycl::buffer<Results> results{count};
  queue.submit([&](sycl::handler& handler) {
    const sycl::accessor output(results, handler, sycl::write_only, sycl::no_init);
    handler.parallel_for(sycl::nd_range<1>(count, group_size), [=](sycl::nd_item<1> i) {
      const auto group = choose(i);
      const int x = group.get_local_linear_id();
      output[i.get_global_id()] = {
          x,
          static_cast<int>(group.get_local_linear_range()),
          sycl::reduce_over_group(group, x, sycl::plus<>()),
          sycl::inclusive_scan_over_group(group, x, sycl::plus<>()),
          sycl::exclusive_scan_over_group(group, x, sycl::plus<>()),
          sycl::reduce_over_group(group, x, sycl::bit_or<>()),
          sycl::reduce_over_group(group, x < 3 ? 2 : 1, sycl::multiplies<>()),
          sycl::group_broadcast(group, 10 * x, 3),
          sycl::any_of_group(group, x == 5),
          sycl::all_of_group(group, x != 5),
          sycl::inclusive_scan_over_group(group, x != 5, sycl::logical_and<bool>())};
    });
  });
  int id = 0;
  for (const Results& got : sycl::host_accessor(results)) {
    const int x = got.index;
    CHECK(got.size >= 8 && x == id++ % got.size);
    CHECK(got.sum == got.size * (got.size - 1) / 2 && got.bits == got.size - 1);
    CHECK(got.inclusive == x * (x + 1) / 2 && got.exclusive == x * (x - 1) / 2);
    CHECK(got.product == 8 && got.third == 30 && got.any && !got.all && got.both == (x < 5));
  }
}

void group_algorithms(sycl::queue& queue) {
  check_algorithms(queue, [](sycl::nd_item<1> i) { return i.get_group(); });
  check_algorithms(queue, [](sycl::nd_item<1> i) { return i.get_sub_group(); });
}

void sub_group_shuffles(sycl::queue& queue) {
  struct Results {
    int size, mirrored, left, right, partner, voters;
  };
  sycl::buffer<Results> results{count};
  queue.submit([&](sycl::handler& handler) {
    const sycl::accessor output(results, handler, sycl::write_only, sycl::no_init);
    handler.parallel_for(sycl::nd_range<1>(count, group_size), [=](sycl::nd_item<1> i) {
      const sycl::sub_group group = i.get_sub_group();
      const int size = group.get_local_linear_range();
      const int id = i.get_global_id(0);
      output[id] = {size,
                    sycl::select_from_group(group, id, size - 1 - id % size),
                    sycl::shift_group_left(group, id, 2),
                    sycl::shift_group_right(group, id, 1),
                    sycl::permute_group_by_xor(group, id, 1),
                    static_cast<int>(sycl::ext::oneapi::group_ballot(group, id % 4 == 0).count())};
    });
  });
  const sycl::host_accessor all(results);
  for (int id = 0; id < int{count}; ++id) {
    const Results& got = all[id];
    CHECK(got.mirrored == (id ^ (got.size - 1)) && got.partner == (id ^ 1));
    CHECK(id % got.size + 2 >= got.size || got.left == id + 2);
    CHECK(id % got.size == 0 || got.right == id - 1);
    CHECK(got.voters == got.size / 4);
  }
}

void atomics(sycl::queue& queue) {
  struct Totals {
    int most;
    float sum;
  };
  Totals totals{};
  {
    sycl::buffer<Totals> buffer(&totals, 1);
    queue.submit([&](sycl::handler& handler) {
      const sycl::accessor shared(buffer, handler);
      handler.parallel_for(count, [=](sycl::id<1> i) {
        constexpr auto order = sycl::memory_order::relaxed;
        constexpr auto scope = sycl::memory_scope::device;
        sycl::atomic_ref<int, order, scope>(shared[0].most).fetch_max(i % 100);
        sycl::atomic_ref<float, order, scope>(shared[0].sum) += 0.5F;
      });
    });
  }
  CHECK(totals.most == 99 && totals.sum == count / 2);
}

void specialization_constants(sycl::queue& queue) {
  const Usm memory(queue, alloc::shared);
  int* output = memory.get();
  for (const bool is_set : {false, true}) {
    queue
        .submit([&](sycl::handler& handler) {
          if (is_set) {
            handler.set_specialization_constant<gain>(2.5F);
            handler.set_specialization_constant<negates>(true);
            handler.set_specialization_constant<biases>({-3, 7});
          }
          handler.single_task([=](sycl::kernel_handler constants) {
            output[0] = constants.get_specialization_constant<gain>() *
                        (constants.get_specialization_constant<negates>() ? -10 : 10);
            const auto [first, second] = constants.get_specialization_constant<biases>();
            output[1] = first * second;
          });
        })
        .wait();
    CHECK(output[0] == (is_set ? -25 : 15) && output[1] == (is_set ? -21 : 2));
  }
}

void pointers_in_memory(sycl::queue& queue) {
  const Usm first(queue);
  const Usm second(queue);
  int** table = sycl::malloc_shared<int*>(2, queue);
  table[0] = first.get();
  table[1] = second.get();
  const std::vector<int> input = counting_from(1);
  const sycl::event done = queue.parallel_for(
      count, upload(queue, first, input), [=](sycl::id<1> i) { table[1][i] = 3 * table[0][i]; });
  CHECK(download(queue, second, {done}) == times(3, input));
  sycl::free(table, queue);
}

void device_libraries(sycl::queue& queue) {
  const Usm memory(queue, alloc::shared);
  int* values = memory.get();
  values[0] = 2;
  queue
      .submit([&](sycl::handler& handler) {
        sycl::stream out(256, 64, handler);
        handler.single_task([=] {
          assert(values[0] == 2);
          const auto two = static_cast<float>(values[0]);
          values[1] = 1000 * std::sin(two);
          values[2] = 1000 * sycl::exp(two);
          values[3] = 1000 * (sycl::half(two) / 8);
          values[4] = sycl::float2(two / 3).convert<int, sycl::rounding_mode::rtp>()[1];
          out << "text " << values[0] << sycl::endl;
        });
      })
      .wait();
  CHECK(std::vector(values + 1, values + 5) == std::vector{909, 7389, 250, 1});
}

}  // namespace

Scenarios kernel_scenarios() {
  return {{"rounded_range", rounded_range},
          {"local_memory", local_memory},
          {"hierarchical", hierarchical},
          {"reductions", reductions},
          {"group_algorithms", group_algorithms},
          {"sub_group_shuffles", sub_group_shuffles},
          {"atomics", atomics},
          {"specialization_constants", specialization_constants},
          {"pointers_in_memory", pointers_in_memory},
          {"device_libraries", device_libraries}};
}
