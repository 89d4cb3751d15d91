// Boost.Compute's containers, transfers and algorithms. It checks their results.
#include <boost/compute/algorithm/copy.hpp>
#include <boost/compute/algorithm/fill.hpp>
#include <boost/compute/algorithm/inclusive_scan.hpp>
#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/container/mapped_view.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/core.hpp>

#include <cstdio>
#include <numeric>
#include <vector>

namespace {

namespace compute = boost::compute;

bool transfers_are_right(compute::command_queue& queue) {
  std::vector<int> expected(4096);
  std::iota(expected.begin(), expected.end(), 0);
  compute::vector<int> numbers(expected.size(), queue.get_context());
  compute::copy_async(expected.begin(), expected.end(), numbers.begin(), queue).wait();

  // Growing moves the elements to a new buffer, and releases the old one under the copy.
  numbers.resize(2 * expected.size(), queue);
  compute::fill(numbers.begin() + 4096, numbers.end(), 7, queue);
  expected.resize(numbers.size(), 7);

  std::vector<int> received(numbers.size());
  compute::mapped_view<int> view(received.data(), received.size(), queue.get_context());
  compute::copy(numbers.begin(), numbers.end(), view.begin(), queue);
  view.map(CL_MAP_READ, queue);
  const bool are_equal = received == expected;
  view.unmap(queue);
  queue.finish();
  return are_equal;
}

bool algorithms_are_right(compute::command_queue& queue) {
  std::vector<int> expected(20'000);
  std::iota(expected.begin(), expected.end(), -10'000);
  const std::vector<int> reversed(expected.rbegin(), expected.rend());
  compute::vector<int> numbers(reversed.begin(), reversed.end(), queue);
  compute::sort(numbers.begin(), numbers.end(), queue);
  int sum = 0;
  compute::reduce(numbers.begin(), numbers.end(), &sum, queue);
  compute::inclusive_scan(numbers.begin(), numbers.end(), numbers.begin(), queue);

  std::vector<int> received(numbers.size());
  compute::copy(numbers.begin(), numbers.end(), received.begin(), queue);
  std::partial_sum(expected.begin(), expected.end(), expected.begin());
  return received == expected && sum == expected.back();
}

}  // namespace

int main() {
  compute::command_queue& queue = compute::system::default_queue();
  if (!algorithms_are_right(queue) || !transfers_are_right(queue)) return 1;
  std::puts("the results are right");
}
