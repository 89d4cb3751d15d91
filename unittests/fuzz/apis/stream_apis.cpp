#include "unittests/fuzz/apis/stream_apis.hpp"

#include <string>

namespace gpumock::fuzz {

HostFunction host_function() {
  return reinterpret_cast<HostFunction>(type_of<HostFunction>()->callback);
}

Word kernel_parameters(Draw& draw) {
  if (draw.one_in(16)) return 0;
  const Word first = draw.array({draw.address(), draw.address()});
  return draw.array({first, draw.one_in(16) ? 0 : first, first});
}

unsigned launch_dimension(Draw& draw) {
  return draw.one_in(16) ? draw.number() : 1 + draw.below(2);
}

void describe_stream_api(Description& api) {
  api.texts({"scale", "scale", "weigh", "nothing", "counter", "counter", "managed", "cuInit",
             "hipInit", "0000:00:06.0", "0000:03:00.0", "\xff{}%s"});
  api.parameter("*DebugDotPrint", 1, [](Draw& draw) {
    // Not in a scratch page, which a pending copy might turn into the name of a real file.
    return draw.one_of({"/dev/null", "/dev/null/no-file", 0});
  });
  api.parameters<void**>("*Launch*Kernel*", kernel_parameters);
  api.parameters<unsigned>("*Launch*Kernel*",
                           [](Draw& draw) -> Word { return launch_dimension(draw); });
  api.parameters<void*>("*Free*", [](Draw& draw) { return draw.address(); });
  api.parameters<void*>("*HostRegister*|*HostUnregister*", [](Draw& draw) { return draw.host(); });
  api.disruptive(
      "*Destroy*|*Free|*Free_*|*FreeHost|*FreeAsync*|*Unload|*Reset|*Reset_*|*Release*|"
      "*BeginCapture*|*PopCurrent*|*SetDevice|*SetCurrent|*PushCurrent*|*CtxCreate*|"
      "*CtxDetach|*WaitValue*");
  api.parameters<unsigned>("*UserObject*",
                           [](Draw& draw) -> Word { return draw.one_in(4) ? draw.number() : 1; });
  api.disruptive("*ReleaseUserObject");
  api.scene(
      "*UserObjectCreate *GraphRetainUserObject *GraphInstantiate* *GraphLaunch "
      "*GraphReleaseUserObject|*UserObjectRelease");

  const std::string work = " *Async|*Launch*Kernel|*LaunchHostFunc|*GraphLaunch";
  const std::string edit = " *GraphAdd*|*NodeSet*|*RemoveDependencies|*GraphDestroyNode";
  const std::string end = " *StreamEndCapture *GraphInstantiate* *GraphLaunch";
  const std::string scenes[] = {
      "*StreamBeginCapture*" + work + work + work + " *CaptureInfo*|*CaptureDependencies" + end,
      "*StreamBeginCapture *EventRecord" + work + " *StreamWaitEvent" + work + end,
      "*StreamBeginCapture *allocAsync|*AllocAsync" + work + " *FreeAsync" + end + " *GraphLaunch",
      "*GraphCreate *GraphAdd*Node *GraphAdd*Node" + edit + edit +
          " *GraphInstantiate* *GraphExec*Set*|*NodeSetEnabled *GraphLaunch" + edit +
          " *GraphExecUpdate *GraphLaunch *GraphExecDestroy|*GraphDestroy",
      "*GraphClone *NodeFindInClone *GraphAddChildGraphNode *ChildGraphNodeGetGraph" + edit,
      "*ChildGraphNodeGetGraph *BeginCaptureToGraph" + work + " *GraphDestroyNode|*NodeSetParams" +
          work + end,
      "*StreamCreate*" + work + work + " *Synchronize|*StreamDestroy|*StreamQuery",
      "*EventRecord" + work + " *EventSynchronize *EventElapsedTime",
      "*MemPoolCreate *FromPoolAsync" + work + " *FreeAsync|*MemPoolDestroy|*MemPoolTrimTo",
      "*HostRegister" + work + " *HostUnregister",
  };
  for (const std::string& steps : scenes) api.scene(steps.c_str());
}

void describe_virtual_memory(Description& api) {
  api.parameter(
      "*MemAddress*|*MemMap|*MemUnmap|cuMemCreate|hipMemCreate|cuMemSetAccess|hipMemSetAccess", 1,
      [](Draw& draw) {
        return draw.one_of({mapped_bytes, mapped_bytes, 0, 1});
      });
}

void build_virtual_memory(World& world, const char* prefix, const void* properties,
                          const void* access) {
  const auto call = [&](const char* name, Words arguments) {
    return world.call((std::string(prefix) + name).c_str(), arguments);
  };
  const Word range = call("MemAddressReserve", {out, mapped_bytes});
  const Word physical = call("MemCreate", {out, mapped_bytes, properties});
  call("MemMap", {range, mapped_bytes, 0, physical});
  call("MemSetAccess", {range, mapped_bytes, access, 1});
  Word answer[8];
  call("MemGetAllocationPropertiesFromHandle", {&answer, physical});
  call("MemRetainAllocationHandle", {out, range});
}

Word build_events_and_graphs(World& world, const char* prefix, const NodeExamples& examples) {
  const auto call = [&](const char* name, Words arguments) {
    return world.call((std::string(prefix) + name).c_str(), arguments);
  };
  call("EventRecord", {call("EventCreate", {out})});
  const Word event = call("EventCreate", {out});
  if (!world.is_home) return call("GraphCreate", {out});

  world.is_home = false;
  const Word child = call("GraphCreate", {out});
  call("GraphAddEmptyNode", {out, child});
  world.is_home = true;

  const Word graph = call("GraphCreate", {out});
  const Word host[] = {word_of(host_function()), 0};
  Word last = call("GraphAddKernelNode", {out, graph, 0, 0, examples.kernel});
  last = call("GraphAddMemcpyNode", {out, graph, &last, 1, examples.copy, examples.context});
  call("GraphAddMemsetNode", {out, graph, &last, 1, examples.fill, examples.context});
  call("GraphAddHostNode", {out, graph, &last, 1, &host});
  call("GraphAddChildGraphNode", {out, graph, &last, 1, child});
  last = call("GraphAddEventRecordNode", {out, graph, 0, 0, event});
  call("GraphAddEventWaitNode", {out, graph, &last, 1, event});
  call("GraphClone", {out, graph});
  call("GraphClone", {out, child});
  return graph;
}

void release_stream_object(World& world, const char* prefix, const LiveObject& object) {
  const char* const table[][2] = {{"*[sS]tream|*Stream_t", "StreamDestroy"},
                                  {"*[eE]vent|*Event_t", "EventDestroy"},
                                  {"CUgraph|hipGraph_t", "GraphDestroy"},
                                  {"CUgraphExec|hipGraphExec_t", "GraphExecDestroy"},
                                  {"CUmemoryPool|hipMemPool_t", "MemPoolDestroy"}};
  const bool has_virtual_memory = std::string_view(prefix) != "cuda";
  for (const auto& [kind, function] :
       {std::pair{"mapping", "MemUnmap"}, {"address range", "MemAddressFree"}}) {
    if (has_virtual_memory && matches(kind, object.kind))
      world.attempt((std::string(prefix) + function).c_str(), {object.handle, mapped_bytes});
  }
  if (object.kind[0] != (prefix[0] == 'h' ? 'h' : 'C')) return;
  if (has_virtual_memory)
    destroy(world, object,
            {{"*emGenericAllocationHandle*", (std::string(prefix) + "MemRelease").c_str()}});
  for (const auto& [kinds, function] : table) {
    destroy(world, object, {{kinds, (std::string(prefix) + function).c_str()}});
  }
  if (!matches("CUuserObject|hipUserObject_t", object.kind)) return;
  for (const Word count : {object.references / 2, (object.references + 1) / 2}) {
    world.attempt((std::string(prefix) + "UserObjectRelease").c_str(), {object.handle, count});
  }
}

}  // namespace gpumock::fuzz
