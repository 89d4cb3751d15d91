#pragma once

#include <vector>

#include "mock_opencl/objects/destructor_callbacks.hpp"
#include "mock_opencl/objects/device.hpp"

namespace gpumock::opencl {

class Context : public core::Object {
 public:
  KNOWN_BY(cl_context, "released", "context", CL_INVALID_CONTEXT);

  struct ErrorCallback {
    void (*function)(const char*, const void*, size_t, void*) = nullptr;
    void* user_data = nullptr;
  };

  Context(std::vector<Device*> devices, PropertyList<cl_context_properties> properties,
          ErrorCallback on_error);

  const Context& context() const { return *this; }
  const std::vector<Device*>& devices() const { return devices_; }
  // Its devices belong to one platform, and so have the same limits.
  const Properties& limits() const { return devices_.front()->properties(); }
  size_t max_allocation() const { return max_allocation_; }
  const PropertyList<cl_context_properties>& properties() const { return properties_; }
  const ErrorCallback& on_error() const { return on_error_; }

  DestructorCallbacks destructor_callbacks;
  size_t unset_user_events = 0;
  bool has_failed_user_event = false;
  bool has_lost_host_memory = false;  // of some buffer or image

 private:
  void on_death() override { destructor_callbacks.on_death(*this); }
  void on_retire() override { destructor_callbacks.on_retire(); }

  std::vector<Device*> devices_;
  PropertyList<cl_context_properties> properties_;
  ErrorCallback on_error_;
  size_t max_allocation_;
};

}  // namespace gpumock::opencl
