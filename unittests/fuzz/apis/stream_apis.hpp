// What the descriptions of the CUDA driver, the CUDA runtime and HIP have in common.
#pragma once

#include <string>

#include "unittests/fuzz/engine/description.hpp"

namespace gpumock::fuzz {

inline constexpr Word buffer_bytes = 512;
inline constexpr Word out = World::out;

using HostFunction = void (*)(void*);

HostFunction host_function();
Word kernel_parameters(Draw& draw);
unsigned launch_dimension(Draw& draw);

void describe_stream_api(Description& api);

// The size of every reservation and mapping, which ending one needs to know.
inline constexpr Word mapped_bytes = 2 << 20;

// An array with a texture and a surface, as the two runtime APIs make them.
template <typename Format, typename Resource, typename Sampling>
void build_runtime_textures(World& world, const std::string& prefix) {
  const auto call = [&](const char* name, Words arguments) {
    return world.call((prefix + name).c_str(), arguments);
  };
  constexpr Word for_surfaces = 2;
  const Format format{32};
  Resource resource{};
  resource.res.array.array = reinterpret_cast<decltype(resource.res.array.array)>(
      call("MallocArray", {out, &format, 4, 4, for_surfaces}));
  Sampling sampling{};
  const Word texture = call("CreateTextureObject", {out, &resource, &sampling});
  call("GetTextureObjectTextureDesc", {&sampling, texture});
  call("GetTextureObjectResourceDesc", {&resource, texture});
  call("CreateSurfaceObject", {out, &resource});
}

template <typename Format, typename Resource, typename Sampling>
void describe_runtime_textures(Description& api) {
  api.records(+[](Draw&) { return Format{32}; });
  api.records(+[](Draw&) { return Sampling{}; });
  api.records(+[](Draw& draw) {
    Resource resource{};
    resource.res.array.array = draw.any<decltype(resource.res.array.array)>();
    return resource;
  });
  api.parameters<unsigned>("*Malloc*Array", mostly_one_of<0, 0, 2>);
}

void describe_virtual_memory(Description& api);
// Maps physical memory. The last two are in the API's own structs.
void build_virtual_memory(World& world, const char* prefix, const void* properties,
                          const void* access);

// Valid parameters, in the API's own structs.
struct NodeExamples {
  const void* kernel;
  const void* copy;
  const void* fill;
  Word context;
};

// Events, and a graph with a node of each plain type, with its clone and its instance. `prefix`
// begins the API's names. Returns the graph.
Word build_events_and_graphs(World& world, const char* prefix, const NodeExamples& examples);

void release_stream_object(World& world, const char* prefix, const LiveObject& object);

// The two runtimes lay these out alike.

template <typename Dim3>
Dim3 dimensions(Draw& draw) {
  return {launch_dimension(draw), launch_dimension(draw), launch_dimension(draw)};
}

template <typename Extent>
Extent extent(Draw& draw) {
  return {draw.mostly(8), draw.one_of({1, 1, 2}), draw.one_of({1, 1, 2})};
}

template <typename PitchedPointer>
PitchedPointer pitched_pointer(Draw& draw) {
  return {draw.any<void*>(), 16, 16, 2};
}

template <typename Parameters>
Parameters copy_3d(Draw& draw) {
  Parameters copy{};
  copy.srcPtr = draw.any<decltype(copy.srcPtr)>();
  copy.dstPtr = draw.any<decltype(copy.dstPtr)>();
  copy.extent = draw.any<decltype(copy.extent)>();
  if constexpr (requires { copy.kind; }) {
    const int inferred = 4;
    std::memcpy(&copy.kind, &inferred, sizeof copy.kind);
  }
  return copy;
}

// The driver's too.
template <typename Parameters>
Parameters fill_2d(Draw& draw) {
  Parameters fill{};
  const Word address = draw.address();
  std::memcpy(&fill.dst, &address, sizeof address);
  fill.pitch = 64;
  fill.value = draw.number();
  fill.elementSize = draw.one_of({1, 2, 4});
  fill.width = 4;
  fill.height = draw.one_of({1, 1, 2});
  return fill;
}

template <typename Parameters>
Parameters host_node(Draw& /*draw*/) {
  return {host_function(), nullptr};
}

}  // namespace gpumock::fuzz
