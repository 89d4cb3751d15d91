// What the descriptions of the CUDA driver and runtime have in common.
#pragma once

#include "unittests/fuzz/apis/stream_apis.hpp"

namespace gpumock::fuzz {

inline const File& ptx() {
  static const File file(FUZZ_PTX);
  return file;
}

inline Word ptx_image(Draw& draw) { return draw.one_in(4) ? draw.host() : word_of(ptx().bytes); }

// Of a device, or of the host.
template <typename Location>
Location location(Draw& draw) {
  Location place{};
  const int type = draw.one_in(4) ? 2 : 1;
  std::memcpy(&place.type, &type, sizeof type);
  place.id = static_cast<int>(draw.below(2));
  return place;
}

// The id of an attribute, and its value.
template <typename Attribute>
Attribute launch_attribute(Draw& draw) {
  const Word words[] = {draw.below(18), draw.one_in(4) ? draw.size() : draw.below(2)};
  Attribute attribute{};
  std::memcpy(&attribute, words, sizeof words);
  return attribute;
}

inline void describe_cuda(Description& api) {
  describe_stream_api(api);
  api.parameter("*LibraryLoadData", 1, ptx_image);
  api.parameter("*LibraryLoadFromFile", 1, [](Draw& draw) {
    return draw.one_in(4) ? word_of(draw.any<const char*>()) : draw.text(FUZZ_PTX);
  });
  api.parameter("*MemcpyBatchAsync*", 5, [](Draw& draw) {
    return draw.array({draw.mostly(0), 1});
  });
  api.parameters<std::size_t>("*MemcpyBatchAsync*", mostly_one_of<1, 2>);
  api.parameter("*MemRangeGetAttribute", 1, mostly_one_of<4>);
  api.parameter("*MemRangeGetAttributes", 1, [](Draw& draw) {
    return draw.array({draw.mostly(4), 4});
  });
  api.scene(
      "*GraphCreate *GraphAddMemAllocNode *GraphAddMemFreeNode *MemFreeNodeGetParams "
      "*GraphInstantiate* *GraphLaunch *GraphLaunch|*Free|*FreeAsync|*GraphExecDestroy");
  api.scene(
      "*GraphCreate *GraphAddMemAllocNode *MemAllocNodeGetParams *GraphInstantiate* "
      "*GraphLaunch *Async *GraphLaunch|*Free|*FreeAsync|*GraphDestroy");
  api.scene("*LibraryLoad* *LibraryGetKernel *Launch*Kernel* *LibraryGet* *LibraryUnload");
}

}  // namespace gpumock::fuzz
