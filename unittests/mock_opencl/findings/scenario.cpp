#include "unittests/mock_opencl/findings/scenario.hpp"

namespace gpumock::tests {

#define AFTER_AND_EVENT after ? 1 : 0, after ? &after : nullptr, &event

ClScenario::ClScenario() { set_option("idle-ms", "86400000"); }

ClScenario::~ClScenario() {
  for (cl_int (*step)(cl_command_queue) : {clFlush, clFinish}) {
    for (const auto& [kind, handle] : kept_) {
      if (kind == "cl_command_queue") step(static_cast<cl_command_queue>(handle));
    }
  }
  for (const auto& [kind, handle] : kept_) counted_type(kind).release(handle);
}

cl_command_queue ClScenario::make_queue(cl_command_queue_properties flags) {
  return keep(clCreateCommandQueue(context, device, flags, nullptr));
}

cl_mem ClScenario::make_buffer(cl_mem_flags flags, void* host_pointer) {
  return keep(clCreateBuffer(context, flags, size, host_pointer, nullptr));
}

void* ClScenario::make_device_usm() const {
  return EXTENSION_OF(platform, clDeviceMemAllocINTEL)(context, device, nullptr, size, 0, nullptr);
}

cl_mem ClScenario::make_sub_buffer(cl_mem parent, cl_buffer_region region) {
  return keep(clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr));
}

cl_event ClScenario::make_user_event() { return keep(clCreateUserEvent(context, nullptr)); }

cl_kernel ClScenario::make_scale(cl_mem argument) {
  stand_in("scale", [](const Launch&, std::span<float> values, float factor) {
    for (float& value : values) value *= factor;
  });
  const char* source = "kernel void scale(global float* values, float factor) {}";
  cl_program program = keep(clCreateProgramWithSource(context, 1, &source, nullptr, nullptr));
  clBuildProgram(program, 0, nullptr, "", nullptr, nullptr);
  cl_kernel kernel = keep(clCreateKernel(program, "scale", nullptr));
  const float factor = 2;
  clSetKernelArg(kernel, 0, sizeof argument, &argument);
  clSetKernelArg(kernel, 1, sizeof factor, &factor);
  return kernel;
}

cl_event ClScenario::fill(cl_command_queue queue, cl_mem target, cl_event after,
                          cl_buffer_region region) {
  cl_event event = nullptr;
  clEnqueueFillBuffer(queue, target, "x", 1, region.origin, region.size, AFTER_AND_EVENT);
  return keep(event);
}

cl_event ClScenario::write(cl_command_queue queue, cl_mem target, const void* source,
                           cl_event after) {
  cl_event event = nullptr;
  clEnqueueWriteBuffer(queue, target, CL_FALSE, 0, size, source, AFTER_AND_EVENT);
  return keep(event);
}

cl_event ClScenario::read(cl_command_queue queue, cl_mem source, void* target, cl_event after) {
  cl_event event = nullptr;
  clEnqueueReadBuffer(queue, source, CL_FALSE, 0, size, target, AFTER_AND_EVENT);
  return keep(event);
}

cl_event ClScenario::launch(cl_command_queue queue, cl_kernel kernel, cl_event after) {
  cl_event event = nullptr;
  const std::size_t items = size / sizeof(float);
  clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, nullptr, AFTER_AND_EVENT);
  return keep(event);
}

void* ClScenario::map(cl_command_queue queue, cl_mem memory, cl_map_flags flags) const {
  return clEnqueueMapBuffer(queue, memory, CL_TRUE, flags, 0, size, UNLINKED, nullptr);
}

#undef AFTER_AND_EVENT

}  // namespace gpumock::tests
