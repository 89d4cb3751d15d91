// The objects of the CUDA and HIP back ends.
//
// Releases need no current context in either API, so destructors do not set one.
#pragma once

#include <memory>
#include <utility>

#include <gpumock/runtime/stream_interop.hpp>

#include "access.hpp"
#include "streams/vendor.hpp"

namespace gpumock::rt::detail::streams {

inline handle handle_of(const object& value) { return impl_of(value).id.handle; }

inline handle address_of(const buffer_slice& part) {
  return handle_of(part.get_buffer()) + part.byte_offset();
}

inline const vendor& vendor_for(backend which) {
  return which == backend::cuda ? cuda_vendor() : hip_vendor();
}
inline const vendor& vendor_of(const object& value) { return vendor_for(impl_of(value).id.api); }

// Runs `body` with the context current, and restores the caller's whatever happens.
void within(const vendor& api, handle native_context, auto&& body) {
  handle previous = 0;
  const bool has_switched = api.enter(native_context, previous);
  const auto restore = [&api, has_switched, previous] {
    if (has_switched) api.leave(previous);
  };
  undo_on_failure(
      [&] {
        body();
        restore();
      },
      restore);
}

void within(const context& owner, auto&& body) { within(vendor_of(owner), handle_of(owner), body); }

// An implementation with no behaviour of its own.
template <typename Info>
struct holder : described<Info> {
  holder(owned held, const Info& facts)
      : described<Info>({facts.owner.get_backend(), held.get()}, facts), native(std::move(held)) {}

  owned native;
};

queue wrap_queue(owned stream, const context& owner, bool is_foreign);
program load_program(const context& owner, code_format format, std::string_view code);
kernel find_function(const program& source, const std::string& name);
[[noreturn]] void throw_load_failure(const exception& failure, const std::string& log);

// The rest need the context to be current.

// Puts a command into the stream, which may be capturing.
void encode(const queue_info& place, handle stream, const command& work, keep_alive& kept);
// Its two most frequent cases. The second returns whether the graph copies to the host.
void launch_kernel(const vendor& api, handle stream, const launch_command& work);
bool launch_graph(const executable_graph& graph, handle stream);

int capture_state(const vendor& api, handle stream);
// Ends the stream's capture, if it has one, and destroys what that gives, unless it is `spared`.
void abandon_capture(const vendor& api, handle stream, handle spared = 0);
// Runs a native command on a stream that is not capturing, and leaves it so.
void run_outside_capture(const native_command& work, const native_site& site, keep_alive& kept);

// Records the event of the queue's last command, before the stream begins to capture.
void settle_queue(const queue& source);

executable_graph build_stream_graph(const graph_info& where, std::span<const graph_node> nodes,
                                    keep_alive& kept);
std::unique_ptr<native_recording> create_capture(const graph_info& where);

}  // namespace gpumock::rt::detail::streams
