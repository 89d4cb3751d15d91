// Contexts.
#pragma once

#include <vector>

#include <gpumock/runtime/device.hpp>
#include <gpumock/runtime/list_view.hpp>

namespace gpumock::rt {

// Queues, events, buffers and kernels work together only within one context.
class context : public detail::object {
 public:
  // A context for one device; on OpenCL, for any distinct devices of one platform. It is a new one,
  // except on CUDA and HIP, where it is the device's primary context.
  explicit context(list_view<device> devices);

  platform get_platform() const;
  std::vector<device> get_devices() const;

 private:
  friend detail::access;
  explicit context(std::shared_ptr<detail::object_impl> impl) : object(std::move(impl)) {}
};

}  // namespace gpumock::rt
