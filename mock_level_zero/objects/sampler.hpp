#pragma once

#include "mock_level_zero/objects/context.hpp"

namespace gpumock::level_zero {

class Sampler : public core::Object {
 public:
  KNOWN_BY(ze_sampler_handle_t, "destroyed", "hSampler");

  Sampler(Context& context, uint32_t its_bits) : Object(kind), bits(its_bits) {
    add_parent(context);
  }

  const uint32_t bits;  // of core::sampling
};

}  // namespace gpumock::level_zero
