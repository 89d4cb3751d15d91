#include "probe/opencl_queries.hpp"

namespace gpumock::probe {

std::optional<std::string> ClSubject::bytes(cl_uint name) const {
  const auto ask = [&](size_t capacity, void* value, size_t* size) {
    return device ? FUNCTION(*loader, clGetDeviceInfo)(device, name, capacity, value, size)
                  : FUNCTION(*loader, clGetPlatformInfo)(platform, name, capacity, value, size);
  };
  size_t size = 0;
  if (ask(0, nullptr, &size) != CL_SUCCESS) return std::nullopt;
  std::string value(size, '\0');
  if (size != 0 && ask(size, value.data(), nullptr) != CL_SUCCESS) return std::nullopt;
  return value;
}

std::string ClSubject::text(cl_uint name) const {
  const std::string terminated = bytes(name).value_or("");
  return terminated.substr(0, terminated.find('\0'));
}

std::vector<ClSubject> ClSubject::devices() const {
  cl_uint count = 0;
  const cl_int code =
      FUNCTION(*loader, clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  if (code != CL_SUCCESS || count == 0) return {};
  std::vector<cl_device_id> handles(count);
  CALL(*loader, clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, count, handles.data(), nullptr);
  std::vector<ClSubject> all;
  all.reserve(count);
  for (cl_device_id handle : handles) all.push_back({loader, platform, handle});
  return all;
}

cl_context ClSubject::create_context() const {
  cl_int code = CL_SUCCESS;
  cl_context context =
      FUNCTION(*loader, clCreateContext)(nullptr, 1, &device, nullptr, nullptr, &code);
  check("clCreateContext", code);
  return context;
}

}  // namespace gpumock::probe
