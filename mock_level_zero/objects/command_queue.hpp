#pragma once

#include "mock_level_zero/objects/engine.hpp"

namespace gpumock::level_zero {

class CommandQueue : public Engine {
 public:
  KNOWN_BY(ze_command_queue_handle_t, "destroyed", "hCommandQueue");

  CommandQueue(Context& context, Device& device, const ze_command_queue_desc_t& desc)
      : Engine(kind, context, device, desc) {}
};

}  // namespace gpumock::level_zero
