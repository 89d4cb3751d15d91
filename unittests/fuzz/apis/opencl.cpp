#include <vector>

#include "mock_opencl/command_buffer_api.hpp"
#include "mock_opencl/global_variables_api.hpp"
#include "unittests/fuzz/engine/description.hpp"

// Here, the names of the functions mean the signatures of the default profile's revisions.
namespace gpumock::opencl {
namespace {

using namespace fuzz;

constexpr Word out = World::out;
constexpr Word buffer_bytes = 512;
constexpr cl_image_format pixel_format{CL_RGBA, CL_UNORM_INT8};

void add_entry_points(Description& api) {
#define MODELLED(function, ...) api.entry_point(#function, SIGNATURE_OF(function));
#define LOADER(...)
#include "mock_opencl/abi/entry_points.def"
}

const File& spirv() {
  static const File file(FUZZ_SPIRV);
  return file;
}

const File& source() {
  static const File file(FUZZ_OPENCL_SOURCE);
  return file;
}

struct Binary {
  unsigned char bytes[1 << 16];
  size_t size;
};
Binary program_binary;

void build_in(World& world, cl_platform_id platform) {
  world.offer(platform);
  const Word device = world.call("clGetDeviceIDs", {platform, CL_DEVICE_TYPE_ALL, 1, out});
  const Word context = world.call("clCreateContext", {0, 1, &device});
  const Word queue =
      world.call("clCreateCommandQueue", {context, device, CL_QUEUE_PROFILING_ENABLE});
  const Word buffer = world.call("clCreateBuffer", {context, 0, buffer_bytes});
  world.call("clCreateImage2D", {context, 0, &pixel_format, 8, 8});
  world.call("clSVMAlloc", {context, 0, buffer_bytes});
  world.call("clEnqueueMarker", {queue, out});
  if (!world.is_home) return;

  world.call("clCreateCommandQueue", {context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE});
  world.call("clEnqueueBarrierWithWaitList", {queue, 0, 0, out});
  world.call("clCreateBuffer", {context, 0, buffer_bytes});
  world.call("clCreateImage2D", {context, 0, &pixel_format, 8, 8});
  world.call("clCreateSamplerWithProperties", {context});
  world.call("clDeviceMemAllocINTEL", {context, device, 0, buffer_bytes});
  world.call("clSharedMemAllocINTEL", {context, device, 0, buffer_bytes});
  const Word program = world.call("clCreateProgramWithIL", {context, spirv().bytes, spirv().size});
  world.call("clBuildProgram", {program});
  const Word kernel = world.call("clCreateKernel", {program, "scale"});
  world.call("clSetKernelArg", {kernel, 0, sizeof buffer, &buffer});
  world.call("clSetKernelArg", {kernel, 1, sizeof(int), &buffer});
  world.call("clCreateKernel", {program, "sample"});
  world.call("clCreateCommandBufferKHR", {1, &queue});
  const Word commands = world.call("clCreateCommandBufferKHR", {1, &queue});
  const size_t items = 4;
  world.call("clCommandNDRangeKernelKHR", {commands, 0, 0, kernel, 1, 0, &items});
  world.call("clFinalizeCommandBufferKHR", {commands});
  if (program_binary.size == 0) {
    const void* bytes = program_binary.bytes;
    world.call("clGetProgramInfo",
               {program, CL_PROGRAM_BINARY_SIZES, sizeof(size_t), &program_binary.size});
    world.call("clGetProgramInfo", {program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes});
  }
}

void build(World& world) {
  cl_platform_id platforms[2]{};
  using GetPlatforms = cl_int (*)(cl_uint, cl_platform_id*, cl_uint*);
  const Word entry =
      world.call("clGetExtensionFunctionAddressForPlatform", {0, "clIcdGetPlatformIDsKHR"});
  reinterpret_cast<GetPlatforms>(entry)(2, platforms, nullptr);
  build_in(world, platforms[1]);
  world.is_home = true;
  build_in(world, platforms[0]);
}

// Only its own context frees an allocation, and that lives as long as the allocation does.
void release(World& world, const LiveObject& object) {
  static std::vector<LiveObject> contexts;
  if (matches("cl_context", object.kind)) {
    std::erase_if(contexts, [](const LiveObject& context) { return context.has_ended(); });
    contexts.push_back(object);
  }
  if (matches("cl_event", object.kind)) world.attempt("clSetUserEventStatus", {object.handle});
  destroy(world, object,
          {{"cl_device_id", "clReleaseDevice"},
           {"cl_context", "clReleaseContext"},
           {"cl_command_queue", "clReleaseCommandQueue"},
           {"cl_mem", "clReleaseMemObject"},
           {"cl_sampler", "clReleaseSampler"},
           {"cl_program", "clReleaseProgram"},
           {"cl_kernel", "clReleaseKernel"},
           {"cl_event", "clReleaseEvent"},
           {"cl_command_buffer_khr", "clReleaseCommandBufferKHR"}});
  if (!matches("* allocation", object.kind)) return;
  const char* function = matches("SVM*", object.kind) ? "clSVMFree" : "clMemFreeINTEL";
  for (const LiveObject& context : contexts) {
    if (!object.has_ended()) world.attempt(function, {context.handle, object.handle});
  }
}

// Also what lists of properties look like, since they have the same type.
Word sizes(Draw& draw) {
  if (draw.one_in(12)) return 0;
  if (draw.one_in(6)) return draw.array({draw.size(), draw.size(), draw.size()});
  return draw.one_in(2) ? draw.array({draw.below(2)})
                        : draw.array({1 + draw.below(2), 1 + draw.below(2), 1});
}

Word properties(Draw& draw) {
  if (draw.one_in(2)) return draw.one_in(2) ? 0 : draw.array({});
  const Word name = draw.one_of({CL_QUEUE_PROPERTIES, CL_CONTEXT_PLATFORM, CL_SAMPLER_FILTER_MODE,
                                 CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS,
                                 CL_MEM_ALLOC_FLAGS_INTEL, CL_COMMAND_BUFFER_FLAGS_KHR});
  return draw.array(
      {name, name == CL_CONTEXT_PLATFORM ? word_of(draw.any<cl_platform_id>()) : draw.size()});
}

template <Word first, Word count>
void query(Description& api, const char* functions) {
  api.parameter(functions, -4, from_range<first, count>);
  api.parameter(functions, -3, mostly_one_of<4096>);
  // CL_PROGRAM_BINARIES writes through the pointers that it finds there.
  api.parameter(functions, -2, [](Draw& draw) { return draw.one_in(8) ? 0 : draw.array({}); });
}

void describe_queries(Description& api) {
  query<CL_PLATFORM_PROFILE, 8>(api, "clGetPlatformInfo");
  query<CL_DEVICE_TYPE, 0x73>(api, "clGetDeviceInfo");
  query<CL_CONTEXT_REFERENCE_COUNT, 4>(api, "clGetContextInfo");
  query<CL_QUEUE_CONTEXT, 9>(api, "clGetCommandQueueInfo");
  query<CL_MEM_TYPE, 11>(api, "clGetMemObjectInfo");
  query<CL_IMAGE_FORMAT, 11>(api, "clGetImageInfo");
  query<CL_SAMPLER_REFERENCE_COUNT, 9>(api, "clGetSamplerInfo");
  query<CL_PROGRAM_REFERENCE_COUNT, 12>(api, "clGetProgramInfo");
  query<CL_PROGRAM_BUILD_STATUS, 5>(api, "clGetProgramBuildInfo");
  query<CL_KERNEL_FUNCTION_NAME, 6>(api, "clGetKernelInfo");
  query<CL_KERNEL_ARG_ADDRESS_QUALIFIER, 5>(api, "clGetKernelArgInfo");
  query<CL_KERNEL_WORK_GROUP_SIZE, 6>(api, "clGetKernelWorkGroupInfo");
  api.parameter(
      "clGetKernelSubGroupInfo*", 2,
      mostly_one_of<CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE,
                    CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, CL_KERNEL_MAX_NUM_SUB_GROUPS>);
  api.parameter("clGetKernelSubGroupInfo*", 3, mostly_one_of<8, 16, 24>);
  api.parameter("clGetKernelSubGroupInfo*", 4, sizes);
  api.parameter("clGetKernelSubGroupInfo*", 5, mostly_one_of<8, 24>);
  query<CL_EVENT_COMMAND_QUEUE, 5>(api, "clGetEventInfo");
  query<CL_PROFILING_COMMAND_QUEUED, 5>(api, "clGetEventProfilingInfo");
  query<CL_MEM_ALLOC_TYPE_INTEL, 4>(api, "clGetMemAllocInfoINTEL");
  query<CL_COMMAND_BUFFER_QUEUES_KHR, 6>(api, "clGetCommandBufferInfoKHR");
}

Word any_value(Draw& draw) {
  const Word value =
      draw.one_of({draw.any<cl_mem>(), draw.any<cl_mem>(), draw.any<cl_sampler>(), draw.address()});
  return draw.one_in(6) ? 0 : draw.array({value});
}

void describe_programs(Description& api) {
  api.texts(
      {"scale", "scale", "sample", "count", "counter", "counter", "clMemFreeINTEL", "\xff{}%s"});
  api.parameters<const char*>("clBuildProgram|clCompileProgram|clLinkProgram", [](Draw& draw) {
    const char* options[] = {"",         "", "-DN=1", "-cl-kernel-arg-info", "-create-library",
                             "--no-such"};
    return draw.one_in(4) ? 0 : draw.text(options[draw.below(6)]);
  });
  api.parameter("clCreateProgramWithSource", 2, [](Draw& draw) {
    return draw.array({draw.one_in(4) ? draw.any<const char*>() : source().bytes});
  });
  api.parameter("clCreateProgramWithSource", 3,
                [](Draw& draw) { return draw.one_in(4) ? sizes(draw) : 0; });
  api.parameter("clCreateProgramWithIL*", 1,
                [](Draw& draw) { return draw.one_in(8) ? draw.host() : word_of(spirv().bytes); });
  api.parameter("clCreateProgramWithIL*", 2, [](Draw& draw) { return draw.mostly(spirv().size); });
  api.parameter("clCreateProgramWithBinary", 3,
                [](Draw& draw) { return draw.array({draw.mostly(program_binary.size)}); });
  api.parameter("clCreateProgramWithBinary", 4,
                [](Draw& draw) { return draw.array({&program_binary.bytes}); });
  api.parameter("clSetKernelArg", 2, mostly_one_of<4, 8, 8>);
  api.parameter("clSetKernelArg|clSetKernelExecInfo", 3, any_value);
  api.parameter("clSetKernelExecInfo", 1, from_range<CL_KERNEL_EXEC_INFO_SVM_PTRS, 2>);
  api.parameter("clSetProgramSpecializationConstant", 2, mostly_one_of<4>);
  api.slow("clCreateProgramWithSource");
  api.productive_in_failure("clLinkProgram");
  api.scene(
      "clCreateProgramWithSource clBuildProgram clCreateKernel* clGetKernelArgInfo "
      "clReleaseProgram");
  api.scene(
      "clCreateProgramWithIL*|clCreateProgramWithBinary clSetProgramSpec*|clGetProgram* "
      "clBuildProgram clCreateKernel* *GlobalVariable* clReleaseProgram");
  api.scene("clCreateProgramWithIL clCompileProgram clLinkProgram clCreateKernel");
  api.scene(
      "clCloneKernel|clCreateKernel clSetKernel* clSetKernelArg "
      "clEnqueueNDRangeKernel|clEnqueueTask");
}

void describe_memory(Description& api) {
  api.records(+[](Draw& draw) {
    return draw.one_in(2) ? pixel_format
                          : cl_image_format{static_cast<cl_uint>(CL_R + draw.below(20)),
                                            static_cast<cl_uint>(CL_SNORM_INT8 + draw.below(17))};
  });
  api.records(+[](Draw& draw) {
    cl_image_desc desc{static_cast<cl_uint>(CL_MEM_OBJECT_IMAGE2D + draw.below(6)), draw.mostly(4),
                       draw.mostly(4), draw.mostly(2), draw.mostly(2)};
    if (draw.one_in(4)) desc.buffer = draw.any<cl_mem>();
    return desc;
  });
  const char* creators = "clCreateBuffer*|clCreateImage*";
  api.parameters<void*>(creators,
                        [](Draw& draw) { return draw.one_in(3) ? word_of(draw.any<void*>()) : 0; });
  api.parameter("clCreateImage[23]D|clCreateImage|clCreateBuffer", 1,
                mostly_one_of<0, 0, CL_MEM_READ_ONLY, CL_MEM_USE_HOST_PTR, CL_MEM_COPY_HOST_PTR>);
  api.parameter("clCreateImage[23]D", -3, mostly_one_of<0>);
  api.parameter("clCreateImage3D", -4, mostly_one_of<0>);
  api.parameter("clCreateSubBuffer", 2, mostly_one_of<CL_BUFFER_CREATE_TYPE_REGION>);
  api.parameter("clCreateSubBuffer", 3, [](Draw& draw) {
    return draw.array({draw.size(), draw.size()});
  });
  api.parameter("clGetSupportedImageFormats", 2, from_range<CL_MEM_OBJECT_IMAGE2D, 6>);
  api.parameter("clCreateSampler", 2, from_range<CL_ADDRESS_NONE, 5>);
  api.parameter("clCreateSampler", 3, from_range<CL_FILTER_NEAREST, 2>);
  api.parameters<size_t>("*Rect*|clEnqueueReadImage|clEnqueueWriteImage", mostly_one_of<0>);
  api.parameter("clEnqueueUnmapMemObject", 2, [](Draw& draw) {
    return draw.one_in(6) ? draw.returned_pointer() : draw.address();
  });
  api.scene("clEnqueueMap* clEnqueue* clEnqueueUnmapMemObject");
  api.scene("clEnqueueSVMMap clEnqueueSVM* clEnqueueSVMUnmap");
  api.scene(
      "clCreate*Buffer|clCreateImage* clSetMemObjectDestructorCallback clEnqueue* clEnqueue* "
      "clReleaseMemObject");
}

void describe(Description& api) {
  add_entry_points(api);
  api.values<const size_t*>(sizes);
  api.values<const cl_context_properties*>(properties);
  api.parameters<const cl_properties*>("*WithProperties*|*AllocINTEL|clCreateCommandBufferKHR",
                                       properties);
  api.parameter("clCommand*", 1, [](Draw& draw) {
    return draw.one_in(8) ? word_of(draw.any<cl_command_queue>()) : 0;
  });
  api.parameter("clCommand*", 2, [](Draw& draw) { return draw.one_in(8) ? properties(draw) : 0; });
  api.parameter("clCommand*", -4,
                [](Draw& draw) -> Word { return draw.one_in(8) ? draw.number() : 0; });
  api.parameter("clCommand*", -3, [](Draw& draw) { return draw.one_in(8) ? sizes(draw) : 0; });
  api.parameter("clCommand*", -1, [](Draw& draw) { return draw.one_in(16) ? draw.array({}) : 0; });
  api.parameter("clSetUserEventStatus", 1, [](Draw& draw) {
    return draw.mostly(draw.one_of({0, 0, 0, -1}));
  });
  describe_queries(api);
  describe_programs(api);
  describe_memory(api);
  api.refusal<cl_platform_id>(CL_INVALID_PLATFORM);
  api.refusal<cl_device_id>(CL_INVALID_DEVICE);
  api.refusal<cl_context>(CL_INVALID_CONTEXT);
  api.refusal<cl_command_queue>(CL_INVALID_COMMAND_QUEUE);
  api.refusal<cl_mem>(CL_INVALID_MEM_OBJECT);
  api.refusal<cl_sampler>(CL_INVALID_SAMPLER);
  api.refusal<cl_program>(CL_INVALID_PROGRAM);
  api.refusal<cl_kernel>(CL_INVALID_KERNEL);
  api.refusal<cl_event>(CL_INVALID_EVENT);
  api.refusal<cl_command_buffer_khr>(CL_INVALID_COMMAND_BUFFER_KHR);
  api.disruptive("clRelease*|*Free*|clCreateUserEvent|clFinalizeCommandBufferKHR");
  api.scene(
      "clCreateUserEvent clSetEventCallback clEnqueueWaitForEvents|clEnqueue* "
      "clSetUserEventStatus");
  api.scene(
      "clEnqueue* clSetEventCallback clFlush clWaitForEvents clGetEventProfilingInfo "
      "clReleaseEvent");
  api.scene(
      "clCreateCommandBufferKHR clCommand* clCommand* clCommand* clFinalizeCommandBufferKHR "
      "clEnqueueCommandBufferKHR clEnqueueCommandBufferKHR|clReleaseCommandBufferKHR");
  api.scene(
      "clCreateContext* clSetContextDestructorCallback clCreateCommandQueue* clCreateBuffer "
      "clEnqueue*Buffer clReleaseContext clReleaseCommandQueue clReleaseMemObject");
  api.scene("clCreateSubDevices clCreateContext clCreateCommandQueue clReleaseDevice");
  // Once its buffer is gone.
  api.lasting("mapping");
  api.stranded("mapping");
  api.on_round(build);
  api.on_leftover(release);
}

const Registration registration("opencl", describe);

}  // namespace
}  // namespace gpumock::opencl
