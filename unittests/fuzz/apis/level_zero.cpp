#include "mock_level_zero/newer_api.hpp"
#include "unittests/fuzz/engine/description.hpp"

// Here, the names of the functions mean those of the newest version.
namespace gpumock::level_zero {
namespace {

using namespace fuzz;

constexpr Word out = World::out;

void add_entry_points(Description& api) {
#define MODELLED(function, ...) api.entry_point(#function, SIGNATURE_OF(function));
#include "mock_level_zero/abi/entry_points.def"
}

const File& spirv() {
  static const File file(FUZZ_SPIRV);
  return file;
}

ze_module_desc_t module_desc() {
  return {.inputSize = spirv().size,
          .pInputModule = reinterpret_cast<const uint8_t*>(spirv().bytes)};
}

constexpr Word page = 64 << 10;

constexpr ze_image_desc_t image_desc{.type = ZE_IMAGE_TYPE_2D,
                                     .format = {ZE_IMAGE_FORMAT_LAYOUT_32},
                                     .width = 4,
                                     .height = 4,
                                     .depth = 1};

void build_images(World& world, Word context, Word device) {
  const ze_image_desc_t& desc = image_desc;
  world.call(
      "zeImageViewCreateExp",
      {context, device, &desc, world.call("zeImageCreate", {context, device, &desc, out}), out});
  world.call(
      "zeImageViewCreateExt",
      {context, device, &desc, world.call("zeImageCreate", {context, device, &desc, out}), out});
}

void build_shared_memory(World& world, Word context, Word device) {
  const ze_physical_mem_desc_t desc{.size = page};
  const Word range = world.call("zeVirtualMemReserve", {context, 0, page, out});
  world.call("zeVirtualMemMap",
             {context, range, page,
              world.call("zePhysicalMemCreate", {context, device, &desc, out}), 0, 1});
  const ze_event_pool_desc_t shared{.flags = ZE_EVENT_POOL_FLAG_IPC, .count = 4};
  world.call("zeEventPoolCreate", {context, &shared, 0, 0, out});
}

void build_mutable_list(World& world, Word context, Word device, Word kernel) {
  const OneValue is_mutable{ZE_STRUCTURE_TYPE_MUTABLE_COMMAND_LIST_EXP_DESC};
  const ze_command_list_desc_t desc{.pNext = &is_mutable};
  const Word list = world.call("zeCommandListCreate", {context, device, &desc, out});
  const OneValue any_change{};
  world.call("zeCommandListGetNextCommandIdExp", {list, &any_change, out});
  const ze_group_count_t groups{1, 1, 1};
  world.call("zeCommandListAppendLaunchKernel", {list, kernel, &groups});
}

void build_in(World& world, Word context, Word device) {
  // A descriptor of any type, with the default of every member.
  constexpr Word plain[8]{};
  const ze_command_queue_desc_t in_order{.flags = ZE_COMMAND_QUEUE_FLAG_IN_ORDER};
  world.call("zeFenceCreate",
             {world.call("zeCommandQueueCreate", {context, device, plain, out}), plain, out});
  const Word immediate =
      world.call("zeCommandListCreateImmediate", {context, device, &in_order, out});
  const Word memory = world.call("zeMemAllocDevice", {context, plain, 512, 0, device, out});
  world.call("zeMemAllocHost", {context, plain, 512, 0, out});
  world.call("zeMemAllocShared", {context, plain, plain, 512, 0, device, out});
  const ze_event_pool_desc_t pool_desc{.flags = ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP, .count = 32};
  const Word pool = world.call("zeEventPoolCreate", {context, &pool_desc, 0, 0, out});
  for (const uint32_t index : {29, 30, 31}) {
    const ze_event_desc_t desc{.index = index};
    world.call("zeEventHostSignal", {world.call("zeEventCreate", {pool, &desc, out})});
  }
  if (!world.is_home) return;

  world.call("zeEventCounterBasedCreate", {context, device, plain, out});
  world.call("zeCommandListCreateImmediate", {context, device, plain, out});
  world.call("zeCommandListCreate", {context, device, plain, out});
  const ze_module_desc_t desc = module_desc();
  const Word module = world.call("zeModuleCreate", {context, device, &desc, out});
  const ze_kernel_desc_t kernel_desc{.pKernelName = "scale"};
  const Word kernel = world.call("zeKernelCreate", {module, &kernel_desc, out});
  world.call("zeKernelSetArgumentValue", {kernel, 0, sizeof memory, &memory});
  world.call("zeKernelSetArgumentValue", {kernel, 1, sizeof(int), &memory});
  const ze_group_count_t groups{1, 1, 1};
  build_images(world, context, device);
  build_shared_memory(world, context, device);
  build_mutable_list(world, context, device, kernel);
  const Word closed = world.call("zeCommandListCreate", {context, device, plain, out});
  world.call("zeCommandListAppendLaunchKernel", {closed, kernel, &groups});
  world.call("zeCommandListClose", {closed});
  world.call("zeCommandListBeginGraphCaptureExt", {immediate});
  world.call("zeCommandListAppendLaunchKernel", {immediate, kernel, &groups});
  world.call("zeGraphInstantiateExt",
             {world.call("zeCommandListEndGraphCaptureExt", {immediate, 0, out}), 0, out});
}

void build(World& world) {
  constexpr ze_context_desc_t desc{};
  world.call("zeInit");
  world.is_home = true;
  uint32_t count = 1;
  const Word driver = world.call("zeDriverGet", {&count, out});
  const Word device = world.call("zeDeviceGet", {driver, &count, out});
  world.call("zesDeviceEnumMemoryModules", {device, &count, out});
  for (const bool is_home : {false, true}) {
    world.is_home = is_home;
    build_in(world, world.call("zeContextCreate", {driver, &desc, out}), device);
  }
}

void release(World& world, const LiveObject& object) {
  destroy(world, object,
          {{"ze_context_handle_t", "zeContextDestroy"},
           {"ze_command_queue_handle_t", "zeCommandQueueDestroy"},
           {"ze_command_list_handle_t", "zeCommandListDestroy"},
           {"ze_fence_handle_t", "zeFenceDestroy"},
           {"ze_event_pool_handle_t", "zeEventPoolDestroy"},
           {"ze_event_handle_t", "zeEventDestroy"},
           {"ze_module_handle_t", "zeModuleDestroy"},
           {"ze_module_build_log_handle_t", "zeModuleBuildLogDestroy"},
           {"ze_kernel_handle_t", "zeKernelDestroy"},
           {"ze_image_handle_t", "zeImageDestroy"},
           {"ze_sampler_handle_t", "zeSamplerDestroy"},
           {"ze_graph_handle_t", "zeGraphDestroyExt"},
           {"ze_executable_graph_handle_t", "zeExecutableGraphDestroyExt"}});
  // Any context frees these, and their own may be gone.
  for (const auto& [kind, function] : {std::pair{"Level Zero * memory", "zeMemFree"},
                                       {"Level Zero address range", "zeVirtualMemFree"},
                                       {"ze_physical_mem_handle_t", "zePhysicalMemDestroy"}}) {
    if (matches(kind, object.kind))
      world.attempt(function, {world.call("zerGetDefaultContext"), object.handle, page});
  }
}

Word chain(Draw& draw) {
  if (!draw.one_in(8)) return 0;
  const Word type =
      draw.one_of({ZE_STRUCTURE_TYPE_DEVICE_IP_VERSION_EXT,
                   ZE_STRUCTURE_TYPE_KERNEL_MAX_GROUP_SIZE_EXT_PROPERTIES,
                   ZE_STRUCTURE_TYPE_COUNTER_BASED_EVENT_POOL_EXP_DESC,
                   ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC,
                   ZE_STRUCTURE_TYPE_RECORD_REPLAY_GRAPH_EXT_PROPERTIES,
                   ZE_STRUCTURE_TYPE_RECORD_REPLAY_GRAPH_EXT_DUMP_DESC,
                   ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC, draw.number()});
  const Word link = draw.array({type, draw.one_in(8) ? 64 : 0, draw.number()});
  // A circle.
  if (draw.one_in(8)) reinterpret_cast<Word*>(link)[1] = link;
  return link;
}

// A struct that begins with its type and its chain, and has small numbers after them.
template <typename Record>
Record descriptor(Draw& draw) {
  Word words[5] = {0, chain(draw)};
  for (int i = 2; i < 5; ++i)
    words[i] = draw.one_of({0, 0, 0, 1, 2}) | draw.one_of({0, 0, 1, 2}) << 32;
  Record record{};
  std::memcpy(&record, words, sizeof record < sizeof words ? sizeof record : sizeof words);
  return record;
}

template <typename... Records>
void descriptors(Description& api) {
  (api.records(descriptor<Records>), ...);
}

void describe_records(Description& api) {
  descriptors<OneValue, ze_context_desc_t, ze_command_queue_desc_t, ze_command_list_desc_t,
              ze_fence_desc_t, ze_event_desc_t, ze_event_pool_desc_t, ze_event_counter_based_desc_t,
              ze_device_mem_alloc_desc_t, ze_host_mem_alloc_desc_t, ze_memory_free_ext_desc_t,
              ze_device_properties_t, ze_device_module_properties_t, ze_kernel_properties_t,
              ze_memory_allocation_properties_t, ze_sampler_desc_t>(api);
  api.records(+[](Draw&) { return image_desc; });
  api.records(+[](Draw&) { return ze_physical_mem_desc_t{.size = page}; });
  api.records(+[](Draw& draw) {
    return ze_image_region_t{draw.one_in(4) ? draw.number() : 0, 0, 0, 2, 2, 1};
  });
  api.records(+[](Draw& draw) {
    return ze_group_count_t{draw.one_in(8) ? draw.number() : 1, 1, 1};
  });
  api.records(+[](Draw& draw) {
    return ze_group_size_t{draw.one_in(8) ? draw.number() : 1, 1, 1};
  });
  api.records(+[](Draw& draw) {
    return ze_copy_region_t{draw.one_in(4) ? draw.number() : 0, 0, 0, 4, 2, 1};
  });
  api.records(+[](Draw& draw) { return ze_kernel_desc_t{.pKernelName = draw.any<const char*>()}; });
  api.records(+[](Draw& draw) {
    ze_module_desc_t desc = module_desc();
    desc.pNext = reinterpret_cast<void*>(chain(draw));
    return desc;
  });
}

void describe_scenes(Description& api) {
  api.scene(
      "zeCommandListCreate zeCommandListAppend* zeCommandListAppend* zeCommandListAppend* "
      "zeCommandListClose zeCommandQueueExecute* zeCommandQueueSynchronize|zeFence* "
      "zeCommandListReset|zeCommandListDestroy");
  api.scene(
      "zeCommandListCreateImmediate zeCommandListAppend* zeCommandListAppend* "
      "zeCommandListHostSynchronize|zeEventHost* zeCommandListDestroy");
  api.scene(
      "zeCommandListBeginGraphCapture* zeCommandListAppend* zeCommandListAppend* "
      "zeCommandListGetGraph*|zeCommandListAppend* zeCommandListEndGraphCapture* "
      "*Instantiate* zeCommandListAppendGraph* zeGraph*|zeExecutableGraph*");
  api.scene(
      "zeGraphCreate* zeCommandListBeginCaptureInto* zeCommandListAppend* zeGraph* "
      "zeCommandListEndGraphCapture*");
  api.scene("zeEventCreate zeCommandListAppend* zeCommandListAppend* zeEvent* zeEventHostSignal");
  api.scene(
      "zeModuleCreate zeKernelCreate zeKernelSet* zeCommandListAppendLaunch* zeModuleGet* "
      "zeModuleBuildLog* zeKernelDestroy zeModuleDestroy");
}

void describe(Description& api) {
  add_entry_points(api);
  describe_records(api);
  describe_scenes(api);
  api.texts({"scale", "scale", "sample", "count", "counter", "zeGraphCreateExp", "\xff{}%s"});
  api.answers({ZE_RESULT_QUERY_TRUE, ZE_RESULT_QUERY_FALSE, ZE_RESULT_QUERY_TRUE_EXP,
               ZE_RESULT_QUERY_FALSE_EXP});
  api.refusal<ze_context_handle_t>(ZE_RESULT_ERROR_INVALID_ARGUMENT);
  // In nanoseconds. One between these would rightly take its time.
  api.parameter("*HostSynchronize|zeCommandQueueSynchronize", 1, [](Draw& draw) {
    return draw.one_of({0, 0, 1, 1000, UINT64_MAX, INT64_MAX, Word{1} << 57});
  });
  api.parameters<const void*>("*Graph*|*HostFunction|*CommandListsWithParameters|*WithArguments",
                              chain);
  api.parameter("*CopyWithParameters|*FillWithParameters", -4, chain);
  api.parameter("zeGraphDumpContents*", 1, [](Draw& draw) {
    // Not in a scratch page, which a pending copy might turn into the name of a real file.
    return draw.one_of({"/dev/null", "/dev/null/no-file", 0});
  });
  // Freeing a reservation needs its size.
  api.parameter("zeVirtualMemReserve|zeVirtualMemFree|zeVirtualMem*ap|zeVirtualMem*Attribute", 2,
                [](Draw& draw) {
                  return draw.one_of({page, page, 0, 1});
                });
  api.parameters<const ze_group_count_t*>("*Indirect", [](Draw& draw) { return draw.address(); });
  api.parameter("zeKernelSetArgumentValue", 2, mostly_one_of<4, 8>);
  api.parameter("zeKernelSetArgumentValue", 3,
                [](Draw& draw) { return draw.one_in(8) ? 0 : draw.array({draw.address()}); });
  api.parameter("*LaunchKernelWithArguments", 4, [](Draw& draw) {
    return draw.one_in(8) ? 0 : draw.array({draw.array({draw.address()}), draw.host()});
  });
  api.parameters<uint32_t>("zeKernelSetGroupSize|zeKernelSuggestGroupSize", from_range<1, 2>);
  api.parameter("*MemoryCopyRegion", 3, mostly_one_of<16>);
  api.parameter("*MemoryCopyRegion", 4, mostly_one_of<64>);
  api.parameter("*MemoryCopyRegion", 7, mostly_one_of<16>);
  api.parameter("*MemoryCopyRegion", 8, mostly_one_of<64>);
  api.disruptive("*Destroy|*DestroyEx?|zeMemFree*|*Reset|zeCommandListClose|zeCommandListBegin*");
  api.productive_in_failure("zeModuleCreate|zeModuleDynamicLink");
  // Those of captures that ended with an unjoined fork.
  api.stranded("ze_graph_handle_t");
  api.on_round(build);
  api.on_leftover(release);
}

const Registration registration("level-zero", describe);

}  // namespace
}  // namespace gpumock::level_zero
