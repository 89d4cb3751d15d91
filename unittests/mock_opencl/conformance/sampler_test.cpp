// Samplers.
#include <gpumock/objects.hpp>

#include "unittests/mock_opencl/conformance/image_support.hpp"

namespace gpumock::conformance::sampler {
namespace {

using testing::IsEmpty;

using Properties = std::vector<cl_sampler_properties>;

class ClSampler : public ImageTest {
 protected:
  cl_sampler create(const Properties& properties) {
    return clCreateSamplerWithProperties(context, properties.data(), &error);
  }
};

TEST_F(ClSampler, HasDefaults) {
  SKIP_ON(pocl | nvidia, "rejects a null list of properties or crashes on it");
  const auto sampler = own(clCreateSamplerWithProperties(context, nullptr, &error));
  const Info info{clGetSamplerInfo, sampler};
  EXPECT_EQ(info.get<cl_context>(CL_SAMPLER_CONTEXT), context.get());
  EXPECT_EQ(info.get<cl_uint>(CL_SAMPLER_REFERENCE_COUNT), 1U);
  EXPECT_TRUE(info.get<cl_bool>(CL_SAMPLER_NORMALIZED_COORDS));
  EXPECT_EQ(info.get<cl_addressing_mode>(CL_SAMPLER_ADDRESSING_MODE),
            cl_addressing_mode{CL_ADDRESS_CLAMP});
  EXPECT_EQ(info.get<cl_filter_mode>(CL_SAMPLER_FILTER_MODE), cl_filter_mode{CL_FILTER_NEAREST});
  EXPECT_THAT(info.bytes(CL_SAMPLER_PROPERTIES), IsEmpty());
}

TEST_F(ClSampler, ReturnsItsPropertiesAsGiven) {
  const Properties properties{CL_SAMPLER_FILTER_MODE,
                              CL_FILTER_LINEAR,
                              CL_SAMPLER_NORMALIZED_COORDS,
                              CL_FALSE,
                              CL_SAMPLER_ADDRESSING_MODE,
                              CL_ADDRESS_CLAMP_TO_EDGE,
                              0};
  const auto sampler = own(create(properties));
  const Info info{clGetSamplerInfo, sampler};
  EXPECT_EQ(info.get<cl_filter_mode>(CL_SAMPLER_FILTER_MODE), properties[1]);
  EXPECT_EQ(info.get<cl_bool>(CL_SAMPLER_NORMALIZED_COORDS), properties[3]);
  EXPECT_EQ(info.get<cl_addressing_mode>(CL_SAMPLER_ADDRESSING_MODE), properties[5]);
  EXPECT_EQ(info.list<cl_sampler_properties>(CL_SAMPLER_PROPERTIES), properties);
  info.expect_bad_queries_rejected(CL_SAMPLER_CONTEXT);
}

TEST_F(ClSampler, IsCounted) {
  const auto sampler = own(create({CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_REPEAT, 0}));
  EXPECT_REFCOUNT_DELTA(sampler.get(), +1, EXPECT_OK(clRetainSampler(sampler)));
  EXPECT_REFCOUNT_DELTA(sampler.get(), -1, EXPECT_OK(clReleaseSampler(sampler)));
}

TEST_F(ClSampler, RejectsBadProperties) {
  SKIP_ON(nvidia, "crashes on bad modes");
  EXPECT_BAD_VALUE(create({0x7FFF, 1, 0}));
  EXCEPT_ON(pocl, "does not check a sampler's modes") {
    EXPECT_BAD_VALUE(create({CL_SAMPLER_ADDRESSING_MODE, CL_FILTER_LINEAR, 0}));
    EXPECT_BAD_VALUE(create({CL_SAMPLER_FILTER_MODE, CL_ADDRESS_CLAMP, 0}));
  }
  EXPECT_BAD_VALUE(create({CL_SAMPLER_NORMALIZED_COORDS, 7, 0}));
  EXPECT_BAD_VALUE(create(
      {CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR, CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR, 0}));
}

}  // namespace
}  // namespace gpumock::conformance::sampler
