// What <gpumock/runtime/cuda.hpp> and <gpumock/runtime/hip.hpp> share. Include those instead.
#pragma once

#include <utility>

#include <gpumock/runtime.hpp>

namespace gpumock::rt::detail {

namespace streams {
device borrow_device(backend which, int ordinal);
context borrow_context(backend which, native_handle native);
queue borrow_queue(native_handle native, const context& owner);
event borrow_event(native_handle native, const context& owner);
buffer borrow_buffer(native_handle native, const context& owner);
program borrow_program(native_handle native, const context& owner);
kernel borrow_kernel(native_handle native, const context& owner);
}  // namespace streams

template <backend Backend, typename Context, typename Stream, typename Event, typename Address,
          typename Module, typename Function, typename Graph>
struct stream_interop {
  static int get_native(const device& value) { return lend<int>(value); }
  static Context get_native(const context& value) { return lend<Context>(value); }
  static Stream get_native(const queue& value) { return lend<Stream>(value); }
  static Event get_native(const event& value) { return lend<Event>(value); }
  static Address get_native(const buffer& value) { return lend<Address>(value); }
  static Module get_native(const program& value) { return lend<Module>(value); }
  static Function get_native(const kernel& value) { return lend<Function>(value); }
  static Graph get_native(const executable_graph& value) { return lend<Graph>(value); }
  static Stream queue_at(const native_site& site) { return native_cast<Stream>(site.queue); }

  static device make_device(int ordinal) { return streams::borrow_device(Backend, ordinal); }
  static context make_context(Context native) {
    return streams::borrow_context(Backend, erase_type(native));
  }
  static queue make_queue(Stream native, const context& owner) {
    return streams::borrow_queue(erase_type(native), owner);
  }
  static event make_event(Event native, const context& owner) {
    return streams::borrow_event(erase_type(native), owner);
  }
  static buffer make_buffer(Address native, const context& owner) {
    return streams::borrow_buffer(erase_type(native), owner);
  }
  static program make_program(Module native, const context& owner) {
    return streams::borrow_program(erase_type(native), owner);
  }
  static kernel make_kernel(Function native, const context& owner) {
    return streams::borrow_kernel(erase_type(native), owner);
  }

 private:
  template <typename Native>
  static Native lend(const object& value) {
    return native_cast<Native>(export_handle(value));
  }
};

template <backend Backend>
struct stream_traits {
  template <typename Object>
  using return_type = decltype(interop<Backend>::get_native(std::declval<Object>()));
  template <typename Object>
  using input_type = return_type<Object>;
};

}  // namespace gpumock::rt::detail
