#include "mock_opencl/objects/sampler.hpp"

#include "mock_opencl/abi/entry_points.hpp"
#include "mock_opencl/api/image.hpp"

namespace gpumock::opencl {
namespace {

using SamplerProperties = PropertyList<cl_sampler_properties>;

Result<cl_sampler> make_sampler(Context& context, const Sampler::Modes& modes,
                                SamplerProperties properties) {
  TRY(require_image_support(context));
  REQUIRE(modes.normalized <= CL_TRUE, CL_INVALID_VALUE, "normalized_coords is {}",
          modes.normalized);
  REQUIRE(modes.addressing >= CL_ADDRESS_NONE && modes.addressing <= CL_ADDRESS_MIRRORED_REPEAT,
          CL_INVALID_VALUE, "addressing_mode is {:#x}", modes.addressing);
  REQUIRE(modes.filter == CL_FILTER_NEAREST || modes.filter == CL_FILTER_LINEAR, CL_INVALID_VALUE,
          "filter_mode is {:#x}", modes.filter);
  return handle_of(create<Sampler>(context, modes, std::move(properties)));
}

}  // namespace

Result<cl_sampler> create_sampler(Context& context, cl_bool normalized,
                                  cl_addressing_mode addressing, cl_filter_mode filter) {
  return make_sampler(context, {normalized, addressing, filter}, {});
}

Result<cl_sampler> create_sampler_with_properties(Context& context,
                                                  const cl_sampler_properties* given) {
  const auto properties = TRY(SamplerProperties::read(
      given, {CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE, CL_SAMPLER_FILTER_MODE},
      CL_INVALID_VALUE));
  return make_sampler(context,
                      {properties.value_or(CL_SAMPLER_NORMALIZED_COORDS, CL_TRUE),
                       properties.value_or(CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_CLAMP),
                       properties.value_or(CL_SAMPLER_FILTER_MODE, CL_FILTER_NEAREST)},
                      properties);
}

Result<> retain_sampler(cl_sampler handle) { return retain<Sampler>(handle); }

Result<> release_sampler(cl_sampler handle) { return release<Sampler>(handle); }

Result<> get_sampler_info(Sampler& sampler, const Query& query) {
  switch (query.name) {
    case CL_SAMPLER_REFERENCE_COUNT:
      return query.answer<cl_uint>(sampler.references());
    case CL_SAMPLER_CONTEXT:
      return query.answer<cl_context>(handle_of(sampler.context()));
    case CL_SAMPLER_NORMALIZED_COORDS:
      return query.answer<cl_bool>(sampler.modes().normalized);
    case CL_SAMPLER_ADDRESSING_MODE:
      return query.answer<cl_addressing_mode>(sampler.modes().addressing);
    case CL_SAMPLER_FILTER_MODE:
      return query.answer<cl_filter_mode>(sampler.modes().filter);
    case CL_SAMPLER_PROPERTIES:
      return query.answer_list(sampler.properties().words());
    default:
      return query.unknown();
  }
}

}  // namespace gpumock::opencl
