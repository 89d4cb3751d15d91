// Native calls behind one interface, so that a test can make them on any back end.
#pragma once

#include "support.hpp"

namespace runtime_tests {

// The objects for a round trip.
struct Trip {
  rt::queue queue;
  rt::event event;
  rt::buffer buffer;
  rt::program program;
  rt::kernel kernel;
};

// A native call that fails throws an rt::exception with its name.
class NativeApi {
 public:
  // Copies a whole buffer, into the native graph if there is one.
  virtual void copy(const rt::interop_handle& handle, const rt::buffer& source,
                    const rt::buffer& destination) const = 0;
  // The same on get_native(queue), which the runtime does not see. Not for OpenCL.
  virtual void copy_directly(const rt::queue& queue, const rt::buffer& source,
                             const rt::buffer& destination) const = 0;
  // On the native queue; into the native graph, where the API can. For CUDA and HIP.
  virtual void begin_capture(const rt::interop_handle& handle) const = 0;
  virtual void ask_for_graph(const rt::interop_handle& handle) const = 0;
  // Whether the handle gives this queue's own, and its device's and context's.
  virtual bool lends(const rt::interop_handle& handle, const rt::queue& queue) const = 0;
  // Passes each through get_native and make_*, and likewise the device and the context.
  virtual Trip round_trip(const Trip& given) const = 0;

  rt::native_callable copier(const rt::buffer& source, const rt::buffer& destination) const;

 protected:
  ~NativeApi() = default;
};

// Skips the test if the build lacked the API's header.
const NativeApi& native_api(rt::backend which);

// From the library that the runtime has opened. Null if it has no such function.
void* native_symbol(rt::backend which, const char* name);
void check_native(const char* call, std::int64_t code);

}  // namespace runtime_tests

// Calls a function of CUDA, HIP or Level Zero, none of which the tests link, and gives its code.
#define NATIVE_TEXT(function) #function
#define TRY_NATIVE(which, function, ...) \
  reinterpret_cast<decltype(&function)>( \
      ::runtime_tests::native_symbol(which, NATIVE_TEXT(function)))(__VA_ARGS__)
// The same, but throws if it fails.
#define NATIVE(which, function, ...) \
  ::runtime_tests::check_native(#function, TRY_NATIVE(which, function, __VA_ARGS__))
