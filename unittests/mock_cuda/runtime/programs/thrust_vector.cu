// Sends values through Thrust's device_vector, in the ways that need no kernel.
#include <thrust/device_vector.h>

#include <vector>

int main() {
  const std::vector<float> sent{1, 2, 3, 4};
  thrust::device_vector<float> on_device(sent.begin(), sent.end());
  on_device[1] = 7;
  std::vector<float> received(sent.size());
  thrust::copy(on_device.begin(), on_device.end(), received.begin());
  return received == std::vector<float>{1, 7, 3, 4} ? 0 : 1;
}
