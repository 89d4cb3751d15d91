#include "opencl/loader.hpp"

#include "library.hpp"

namespace gpumock::rt::detail::ocl {
namespace {

struct loader {
  loader() {
#define GPUMOCK_RT_RESOLVE(function) \
  table.function = {#function, reinterpret_cast<decltype(&::function)>(library.require(#function))};
    GPUMOCK_RT_OPENCL_FUNCTIONS(GPUMOCK_RT_RESOLVE)
#undef GPUMOCK_RT_RESOLVE
    table.clCreateProgramWithIL = {
        "clCreateProgramWithIL",
        reinterpret_cast<create_with_il*>(library.find("clCreateProgramWithIL"))};
  }

  driver_library library{"the OpenCL loader", {"libOpenCL.so.1"}};
  functions table;
};

}  // namespace

const functions& api() {
  // Never destroyed, since objects are released in static destructors.
  static const loader& opened = *new loader;
  opened.library.require_usable();
  return opened.table;
}

}  // namespace gpumock::rt::detail::ocl
