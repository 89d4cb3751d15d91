#pragma once

#include "core/sim/image.hpp"
#include "mock_opencl/objects/context.hpp"

namespace gpumock::opencl {

class Sampler : public core::Object {
 public:
  KNOWN_BY(cl_sampler, "released", "sampler", CL_INVALID_SAMPLER);

  // As wide as a property's value, so that checking one does not cut it first.
  struct Modes {
    cl_sampler_properties normalized;
    cl_sampler_properties addressing;
    cl_sampler_properties filter;
  };

  Sampler(Context& context, Modes modes, PropertyList<cl_sampler_properties> properties)
      : Object(kind), context_(context), modes_(modes), properties_(std::move(properties)) {
    add_parent(context);
  }

  Context& context() const { return context_; }
  const Modes& modes() const { return modes_; }
  // As a kernel has it.
  std::uint32_t bits() const {
    using namespace core::sampling;
    constexpr std::uint32_t by_addressing[] = {address_none, clamp_to_edge, clamp, repeat,
                                               mirrored_repeat};
    return (modes_.normalized != CL_FALSE ? normalized : 0) |
           by_addressing[modes_.addressing - CL_ADDRESS_NONE] |
           (modes_.filter == CL_FILTER_LINEAR ? linear : nearest);
  }
  const PropertyList<cl_sampler_properties>& properties() const { return properties_; }

 private:
  Context& context_;
  Modes modes_;
  PropertyList<cl_sampler_properties> properties_;
};

}  // namespace gpumock::opencl
