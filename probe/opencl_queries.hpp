// Asking an OpenCL platform or device, which need not know the question.
#pragma once

#include <CL/cl.h>

#include <cstring>
#include <optional>
#include <string>
#include <vector>

#include "probe/library.hpp"

namespace gpumock::probe {

struct ClSubject {
  // Nothing if the query fails.
  std::optional<std::string> bytes(cl_uint name) const;

  // Each is empty, or 0, if the query fails.
  std::string text(cl_uint name) const;
  template <typename T>
  std::vector<T> list(cl_uint name) const {
    const std::string all = bytes(name).value_or("");
    std::vector<T> items(all.size() / sizeof(T));
    if (!items.empty()) std::memcpy(items.data(), all.data(), items.size() * sizeof(T));
    return items;
  }
  template <typename T>
  T number(cl_uint name) const {
    const std::vector<T> items = list<T>(name);
    return items.empty() ? 0 : items[0];
  }

  std::vector<ClSubject> devices() const;
  cl_context create_context() const;

  const Library* loader;
  cl_platform_id platform;
  cl_device_id device = nullptr;  // null for the platform itself
};

// Says the section of a profile. Each platform has a device.
void record_opencl(const std::vector<ClSubject>& platforms);

}  // namespace gpumock::probe
