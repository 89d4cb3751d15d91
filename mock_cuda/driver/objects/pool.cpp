#include "mock_cuda/driver/objects/pool.hpp"

namespace gpumock::cuda {
namespace {

Pool& make_driver_pool(Device& device) {
  Pool& pool = create<Pool>(device, Location::device, 0);
  pool.make_driver_owned();
  return pool;
}

}  // namespace

Pool& default_pool(Device& device) {
  if (!device.default_pool) device.default_pool = &make_driver_pool(device);
  return *device.default_pool;
}

Pool& graph_pool(Device& device) {
  if (!device.graph_pool) {
    device.graph_pool = &make_driver_pool(device);
    device.graph_pool->release_threshold = SIZE_MAX;
  }
  return *device.graph_pool;
}

Pool& current_pool(Device& device) {
  return device.chosen_pool ? static_cast<Pool&>(*device.chosen_pool) : default_pool(device);
}

}  // namespace gpumock::cuda
