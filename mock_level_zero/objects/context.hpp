#pragma once

#include "mock_level_zero/objects/device.hpp"

namespace gpumock::level_zero {

class Context : public core::Object {
 public:
  KNOWN_BY(ze_context_handle_t, "destroyed", "hContext");

  explicit Context(std::vector<Device*> devices) : Object(kind), devices_(std::move(devices)) {}

  // Whether the device, or its parent, is one of its own.
  bool includes(const Device& device) const;

 private:
  std::vector<Device*> devices_;
};

// Raises wrong-context if they differ. Drivers do not check, so the call goes on.
void check_same_context(const core::Object& one, const Context& its_context,
                        const core::Object& other, const Context& others_context);

}  // namespace gpumock::level_zero
