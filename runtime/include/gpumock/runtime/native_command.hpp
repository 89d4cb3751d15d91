// Native work as one command of a queue or a graph.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include <gpumock/runtime/backend_traits.hpp>
#include <gpumock/runtime/buffer.hpp>

namespace gpumock::rt {

class executable_graph;
class queue;

namespace detail {

// What must outlive some work on the device.
using keep_alive = std::vector<std::shared_ptr<const void>>;

// Where a native command puts its work.
struct native_site {
  const context& owner;
  const device& target;
  native_handle queue;
  native_handle graph = 0;
  bool queue_is_list = false;
};

}  // namespace detail

// What a native command's callable is given. Its handles are borrowed until the callable returns.
// On CUDA and HIP the context or device is current meanwhile.
class interop_handle {
 public:
  interop_handle(const interop_handle&) = delete;
  interop_handle& operator=(const interop_handle&) = delete;

  backend get_backend() const { return site_.owner.get_backend(); }
  // True in command_graph::finalize(), where the work goes into get_native_graph().
  bool has_graph() const noexcept { return site_.graph != 0; }

  template <backend Backend>
  backend_return_t<Backend, executable_graph> get_native_graph() const {
    return detail::native_cast<backend_return_t<Backend, executable_graph>>(graph(Backend));
  }
  // With a graph it is an internal queue, good only for stream capture.
  template <backend Backend>
  backend_return_t<Backend, queue> get_native_queue() const {
    detail::require_backend(site_.owner, Backend);
    return detail::interop<Backend>::queue_at(site_);
  }
  template <backend Backend>
  backend_return_t<Backend, device> get_native_device() const {
    return borrow<Backend>(site_.target);
  }
  template <backend Backend>
  backend_return_t<Backend, context> get_native_context() const {
    return borrow<Backend>(site_.owner);
  }
  // The buffer then lasts as long as the work needs it.
  template <backend Backend>
  backend_return_t<Backend, buffer> get_native_mem(const buffer& memory) const {
    keep(memory);
    return borrow<Backend>(memory);
  }

 private:
  friend detail::access;
  interop_handle(const detail::native_site& site, detail::keep_alive& kept)
      : site_(site), kept_(kept) {}

  template <backend Backend, typename Object>
  static backend_return_t<Backend, Object> borrow(const Object& value) {
    detail::require_backend(value, Backend);
    return detail::native_cast<backend_return_t<Backend, Object>>(detail::export_handle(value));
  }

  detail::native_handle graph(backend expected) const;
  void keep(const buffer& memory) const;

  const detail::native_site& site_;
  detail::keep_alive& kept_;
};

using native_callable = std::function<void(const interop_handle&)>;

}  // namespace gpumock::rt
