// usage: sycl_client [SCENARIO...]
// Runs each on an in-order queue and on an out-of-order one. The default is every correct scenario,
// and -NAME leaves one out.
#include <iostream>

#include "scenario.hpp"

namespace {

Scenarios choose(const std::vector<std::string>& names) {
  Scenarios correct = memory_scenarios();
  correct.merge(global_scenarios());
  correct.merge(execution_scenarios());
  correct.merge(kernel_scenarios());
  correct.merge(interop_scenarios());
  Scenarios all = mistaken_scenarios();
  all.insert(correct.begin(), correct.end());

  Scenarios chosen;
  for (const std::string& argument : names) {
    const bool leaves_out = argument.starts_with('-');
    const auto found = all.find(argument.substr(leaves_out ? 1 : 0));
    if (found == all.end()) throw std::invalid_argument("no such scenario: " + argument);
    if (leaves_out) {
      correct.erase(found->first);
    } else {
      chosen.insert(*found);
    }
  }
  return chosen.empty() ? correct : chosen;
}

}  // namespace

int main(int argc, char** argv) try {
  for (const auto& [name, run] : choose({argv + 1, argv + argc})) {
    sycl::queue in_order(sycl::gpu_selector_v, sycl::property::queue::in_order{});
    sycl::queue out_of_order(sycl::gpu_selector_v);
    for (sycl::queue* queue : {&in_order, &out_of_order}) {
      std::cout << name << (queue->is_in_order() ? ", in order" : ", out of order") << std::endl;
      run(*queue);
      queue->wait_and_throw();
    }
  }
} catch (const std::exception& error) {
  std::cout << "FAILED: " << error.what() << std::endl;
  return 1;
}
