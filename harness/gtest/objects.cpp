#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <ostream>
#include <stdexcept>
#include <string_view>

#include <gpumock/control.h>
#include <gpumock/fixture.hpp>
#include <gpumock/objects.hpp>

#include "harness/gtest/collect.hpp"

namespace gpumock {
namespace {

// Spelled out, so that a user of the harness needs no OpenCL to build or to link.
struct CountQuery {
  std::string_view kind;
  const char* function;
  unsigned name;
};

constexpr CountQuery count_queries[] = {
    {"cl_device_id", "clGetDeviceInfo", 0x1047},
    {"cl_context", "clGetContextInfo", 0x1080},
    {"cl_command_queue", "clGetCommandQueueInfo", 0x1092},
    {"cl_mem", "clGetMemObjectInfo", 0x1105},
    {"cl_sampler", "clGetSamplerInfo", 0x1150},
    {"cl_program", "clGetProgramInfo", 0x1160},
    {"cl_kernel", "clGetKernelInfo", 0x1192},
    {"cl_event", "clGetEventInfo", 0x11D2},
};

long count_from_real_driver(const void* handle, const char* kind) {
  const auto* query = std::ranges::find(count_queries, kind, &CountQuery::kind);
  static void* const loader = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
  using GetInfo = int (*)(const void*, unsigned, size_t, void*, size_t*);
  const auto get_info = query != std::end(count_queries) && loader
                            ? reinterpret_cast<GetInfo>(dlsym(loader, query->function))
                            : nullptr;
  unsigned count = 0;
  if (!get_info || get_info(handle, query->name, sizeof count, &count, nullptr) != 0) {
    throw std::invalid_argument(std::string("gpumock: no driver gives the count of this ") + kind);
  }
  return count;
}

gpumock_handle_state state_of(const void* handle) {
  detail::skip_unless_fake("asking whether an object is live");
  return gpumock_inspect(handle, nullptr);
}

// A real driver's objects have nowhere to keep a note, and need none.
bool is_real_object(const void* handle) {
  return !on_fake() && gpumock_inspect(handle, nullptr) == GPUMOCK_HANDLE_UNKNOWN;
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Object& object) {
  return out << object.description << " with count " << object.references;
}

std::vector<Object> live_objects(const std::string& kind) {
  detail::skip_unless_fake("listing live objects");
  auto objects = detail::collect(gpumock_visit_live_objects, [](const gpumock_object& view) {
    return Object{view.handle, view.id, view.kind, view.description, view.references, view.holds};
  });
  if (kind.empty()) return objects;
  detail::throw_if_failed(gpumock_check_kind(kind.c_str()));
  std::erase_if(objects, [&](const Object& object) { return object.kind != kind; });
  return objects;
}

void label(const void* handle, const std::string& text) {
  if (!is_real_object(handle)) detail::throw_if_failed(gpumock_set_label(handle, text.c_str()));
}

void allow_leak(const void* handle) {
  if (!is_real_object(handle)) detail::throw_if_failed(gpumock_allow_leak(handle));
}

namespace detail {

long refcount(const void* handle, const char* kind) {
  std::uint32_t references = 0;
  if (gpumock_inspect(handle, &references) != GPUMOCK_HANDLE_UNKNOWN) return references;
  // With no real driver to own it, asking the loader would only crash.
  if (on_fake() && !std::getenv("OCL_ICD_FILENAMES")) {
    throw std::invalid_argument("gpumock: " + testing::PrintToString(handle) + " is no " + kind +
                                " of a fake driver");
  }
  if (!std::string_view(kind).starts_with("cl_"))
    skip_unless_fake("a count that the driver does not tell");
  return count_from_real_driver(handle, kind);
}

bool is_live(const void* handle) { return state_of(handle) == GPUMOCK_HANDLE_LIVE; }

bool is_released(const void* handle) { return state_of(handle) == GPUMOCK_HANDLE_RELEASED; }

testing::AssertionResult refcount_changed_by(long expected, long before, long after) {
  if (after - before == expected) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << "the count went from " << before << " to " << after << ", not to " << before + expected;
}

}  // namespace detail
}  // namespace gpumock
