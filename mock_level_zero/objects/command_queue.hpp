#pragma once

#include "mock_level_zero/objects/engine.hpp"

namespace gpumock::level_zero {

class CommandQueue : public Engine {
 public:
  using Handle = ze_command_queue_handle_t;
  static constexpr core::Kind kind{"ze_command_queue_handle_t", "destroyed"};
  static constexpr const char* role = "hCommandQueue";

  CommandQueue(Context& context, Device& device, const ze_command_queue_desc_t& desc)
      : Engine(kind, context, device, desc) {}
};

}  // namespace gpumock::level_zero
