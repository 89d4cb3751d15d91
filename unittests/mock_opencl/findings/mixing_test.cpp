// wrong-context and wrong-platform.

#include "unittests/mock_opencl/findings/support.hpp"

namespace gpumock::tests::mixing_test {

using Mixing = MachineTest;

TEST_F(Mixing, ABufferOfAnotherContextShowsBothOrigins) {
  cl_command_queue own_queue = make_queue();
  const std::string queue_created = traced(number_of(own_queue) + " created at");
  cl_context other = keep(new_context());
  cl_mem foreign = make_buffer(other);
  const std::string buffer_created = traced(number_of(foreign) + " created at");

  EXPECT_EQ(TRACE(clEnqueueFillBuffer(own_queue, foreign, "x", 1, 0, 1, UNLINKED)),
            CL_INVALID_CONTEXT);
  const Finding finding = take_only("wrong-context");
  EXPECT_EQ(finding.severity, "error");
  EXPECT_EQ(finding.message, "buffer is " + name_of(foreign) + " of " + name_of(other) + ", but " +
                                 name_of(own_queue) + " is of " + name_of(context));
  EXPECT_EQ(story_of(finding), (Lines{traced("called at"), buffer_created, queue_created}));
  EXPECT_EQ(pending_commands(), 0U);
}

TEST_F(Mixing, EachTypeWorksInItsOwnContextAlone) {
  cl_mem image = make_image();
  void* svm = make_svm();
  cl_event event = nullptr;
  clEnqueueMarker(queue, &event);
  keep(event);
  cl_kernel kernel = make_kernel("sample");
  cl_sampler sampler = keep(clCreateSamplerWithProperties(context, nullptr, nullptr));
  clSetKernelArg(kernel, 0, sizeof sampler, &sampler);
  cl_command_queue foreign = keep(clCreateCommandQueue(keep(new_context()), device, 0, nullptr));

  using Queue = cl_command_queue;
  const std::pair<cl_int, std::function<cl_int(Queue)>> uses[] = {
      {CL_INVALID_CONTEXT,
       [&](Queue on) { return TRACE(clEnqueueMigrateMemObjects(on, 1, &image, 0, UNLINKED)); }},
      {CL_INVALID_CONTEXT,
       [&](Queue on) { return TRACE(clEnqueueMarkerWithWaitList(on, 1, &event, nullptr)); }},
      {CL_INVALID_CONTEXT, [&](Queue on) { return TRACE(clEnqueueTask(on, kernel, UNLINKED)); }},
      {CL_INVALID_VALUE,
       [&](Queue on) { return TRACE(clEnqueueSVMMemFill(on, svm, "x", 1, 1, UNLINKED)); }},
  };
  for (const auto& [code, use] : uses) {
    EXPECT_EQ(use(queue), CL_SUCCESS);
    EXPECT_EQ(use(foreign), code);
    EXPECT_EQ(story_of(take_only("wrong-context")).at(0), traced("called at"));
  }
  clFinish(queue);
}

TEST_F(Mixing, ASamplerAProgramAndSvmStayInTheirContext) {
  cl_context other = keep(new_context());
  cl_sampler sampler = keep(clCreateSamplerWithProperties(other, nullptr, nullptr));
  EXPECT_EQ(clSetKernelArg(make_kernel("sample"), 0, sizeof sampler, &sampler), CL_INVALID_CONTEXT);
  take_only("wrong-context");

  cl_program program = built_program();
  cl_int error = CL_SUCCESS;
  clLinkProgram(other, 0, nullptr, "", 1, &program, nullptr, nullptr, &error);
  EXPECT_EQ(error, CL_INVALID_CONTEXT);
  take_only("wrong-context");

  void* svm = make_svm();
  clSVMFree(other, svm);
  take_only("wrong-context");
  EXPECT_THAT(svm, IsLive());
}

TEST_F(Mixing, AQueueNeedsADeviceOfItsContext) {
  GPUMOCK_NEEDS_OPTIONS("devices=2");
  const auto devices = devices_of(all_platforms().at(0));
  cl_int error = CL_SUCCESS;
  EXPECT_EQ(TRACE(clCreateCommandQueue(context, devices.at(1), 0, &error)), nullptr);
  EXPECT_EQ(error, CL_INVALID_DEVICE);
  EXPECT_EQ(story_of(take_only("wrong-context")).at(0), traced("called at"));

  cl_context both = keep(clCreateContext(nullptr, 2, devices.data(), nullptr, nullptr, nullptr));
  keep(clCreateCommandQueue(both, devices[1], 0, &error));
  EXPECT_EQ(error, CL_SUCCESS);
}

TEST_F(Mixing, AContextIsOfOnePlatform) {
  GPUMOCK_NEEDS_OPTIONS("platforms=2");
  const cl_device_id devices[] = {device, devices_of(all_platforms().at(1)).at(0)};
  cl_int error = CL_SUCCESS;
  EXPECT_EQ(TRACE(clCreateContext(nullptr, 2, devices, nullptr, nullptr, &error)), nullptr);
  EXPECT_EQ(error, CL_INVALID_DEVICE);
  EXPECT_EQ(story_of(take_only("wrong-platform")), Lines{traced("called at")});
}

TEST_F(Mixing, FunctionsCachedByContextAddressGoStaleInReuseMode) {
  GPUMOCK_NEEDS_OPTIONS("platforms=2", "handles=reuse");
  const auto platforms = all_platforms();
  cl_context first = new_context();
  const auto cached = EXTENSION_OF(platforms.at(0), clCreateCommandQueueWithPropertiesKHR);
  clReleaseContext(first);
  cl_device_id other = devices_of(platforms.at(1)).at(0);
  cl_context second = keep(TRACE(clCreateContext(nullptr, 1, &other, nullptr, nullptr, nullptr)));
  const std::string created = traced("created at");
  ASSERT_EQ(second, first);

  cl_int error = CL_SUCCESS;
  EXPECT_EQ(TRACE(cached(second, other, nullptr, &error)), nullptr);
  EXPECT_EQ(error, CL_INVALID_OPERATION);
  const Finding finding = take_only("wrong-platform");
  EXPECT_EQ(finding.severity, "error");
  EXPECT_EQ(story_of(finding), (Lines{traced("called at"), created}));

  const auto own = EXTENSION_OF(platforms[1], clCreateCommandQueueWithPropertiesKHR);
  keep(own(second, other, nullptr, &error));
  EXPECT_EQ(error, CL_SUCCESS);
}

TEST_F(Mixing, AnAddressDoesNotMeanThatAnExtensionIsThere) {
  const TemporaryFile profile(R"({"version": 1, "opencl": {"platforms": [
      {"device": {"CL_DEVICE_EXTENSIONS": []}},
      {"device": {"CL_DEVICE_EXTENSIONS": []}, "resolves_unadvertised_functions": false}]}})");
  GPUMOCK_NEEDS_OPTIONS("profile=" + profile.path());
  const auto create = EXTENSION_OF(all_platforms().at(0), clCreateCommandQueueWithPropertiesKHR);
  ASSERT_NE(create, nullptr);

  cl_int error = CL_SUCCESS;
  EXPECT_EQ(TRACE(create(context, device, nullptr, &error)), nullptr);
  EXPECT_EQ(error, CL_INVALID_OPERATION);
  const Finding finding = take_only("wrong-platform");
  EXPECT_THAT(finding.message, HasSubstr("does not advertise cl_khr_create_command_queue"));
  EXPECT_EQ(story_of(finding), Lines{traced("called at")});
  EXPECT_EQ(EXTENSION_OF(all_platforms().at(1), clCreateCommandQueueWithPropertiesKHR), nullptr);
}

}  // namespace gpumock::tests::mixing_test
