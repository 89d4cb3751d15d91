// Record and replay, in both spellings, and graph ids.
#include <fstream>
#include <set>
#include <thread>

#include <gpumock/graphs.hpp>

#include "unittests/mock_level_zero/support.hpp"
#include "unittests/support/bug_kinds.hpp"

namespace gpumock::level_zero::tests {
namespace {

struct GraphCase {
  bool is_experimental;
  bool is_in_order;
};

class LevelZeroGraphs : public FakeTest, public testing::WithParamInterface<GraphCase> {
 protected:
  void SetUp() override {
    if (GetParam().is_in_order) {
      NEEDS_NEWER_FLAGS();
    }
  }

  static bool experimental() { return GetParam().is_experimental; }

  // The loader's own export, where it has one.
  static void* find(const std::string& name, bool has_two_spellings = true) {
    const std::string spelled = name + (has_two_spellings && experimental() ? "Exp" : "Ext");
    void* exported = experimental() ? nullptr : loader_export(spelled.c_str());
    return exported ? exported : function_by_name(spelled.c_str());
  }
#define GRAPH(function) reinterpret_cast<decltype(function##Ext)*>(find(#function))
#define GRAPH_EXT(function) reinterpret_cast<decltype(function##Ext)*>(find(#function, false))

  static ze_result_t create(ze_context_handle_t context, ze_graph_handle_t* graph) {
    return experimental() ? BY_NAME(zeGraphCreateExp)(context, graph, nullptr)
                          : GRAPH(zeGraphCreate)(context, nullptr, graph);
  }
  static ze_result_t end(ze_command_list_handle_t list, ze_graph_handle_t* graph) {
    return experimental() ? BY_NAME(zeCommandListEndGraphCaptureExp)(list, graph, nullptr)
                          : GRAPH(zeCommandListEndGraphCapture)(list, nullptr, graph);
  }
  static ze_result_t instantiate(ze_graph_handle_t graph, ze_executable_graph_handle_t* made) {
    return experimental() ? BY_NAME(zeCommandListInstantiateGraphExp)(graph, made, nullptr)
                          : GRAPH(zeGraphInstantiate)(graph, nullptr, made);
  }
  static ze_result_t begin(ze_command_list_handle_t list) {
    return GRAPH(zeCommandListBeginGraphCapture)(list, nullptr);
  }
  static ze_result_t replay(ze_command_list_handle_t list, ze_executable_graph_handle_t graph,
                            Events events = {}) {
    return GRAPH(zeCommandListAppendGraph)(list, graph, nullptr, events.signal, events.wait ? 1 : 0,
                                           &events.wait);
  }
  static bool is_true(ze_result_t answer) {
    const ze_result_t yes = experimental() ? ZE_RESULT_QUERY_TRUE_EXP : ZE_RESULT_QUERY_TRUE;
    EXPECT_TRUE(answer == yes || answer == yes + 1) << answer;
    return answer == yes;
  }
  static bool is_captured(ze_command_list_handle_t list) {
    return is_true(GRAPH(zeCommandListIsGraphCaptureEnabled)(list));
  }
  static uint64_t id_of(ze_graph_handle_t graph) {
    uint64_t id = 0;
    EXPECT_OK(GRAPH_EXT(zeGraphGetId)(graph, &id));
    return id;
  }

  static ze_command_list_handle_t new_list(Rig& rig) {
    return GetParam().is_in_order ? rig.in_order() : rig.immediate();
  }
  // Orders what follows after what went before.
  static void then(ze_command_list_handle_t list) {
    if (!GetParam().is_in_order) barrier(list);
  }
  static ze_graph_handle_t ended(Rig& rig, ze_command_list_handle_t list) {
    ze_graph_handle_t graph = nullptr;
    EXPECT_OK(end(list, &graph));
    rig.own(graph, [graph] { return GRAPH(zeGraphDestroy)(graph); });
    return graph;
  }
  static ze_graph_handle_t captured_fill(Rig& rig, ze_command_list_handle_t list, int* memory) {
    EXPECT_OK(begin(list));
    fill(list, memory, 1);
    return ended(rig, list);
  }
  static ze_executable_graph_handle_t instance_of(Rig& rig, ze_graph_handle_t graph) {
    ze_executable_graph_handle_t made = nullptr;
    EXPECT_OK(instantiate(graph, &made));
    rig.own(made, [made] { return GRAPH(zeExecutableGraphDestroy)(made); });
    return made;
  }
};

INSTANTIATE_TEST_SUITE_P(, LevelZeroGraphs,
                         testing::Values(GraphCase{false, false}, GraphCase{false, true},
                                         GraphCase{true, false}, GraphCase{true, true}),
                         [](const auto& which) {
                           return std::string(which.param.is_experimental ? "Exp" : "Ext") +
                                  (which.param.is_in_order ? "InOrder" : "OutOfOrder");
                         });

TEST_P(LevelZeroGraphs, CapturedWorkRunsOnlyOnReplayAndMovesRealBytes) {
  NEEDS_SPIRV();
  stand_in_for_scale();
  Rig rig;
  ze_command_list_handle_t list = new_list(rig);
  int* host = rig.host();
  int* device = rig.on_device();
  ze_kernel_handle_t kernel = rig.disown(rig.kernel("scale"));
  EXPECT_FALSE(is_captured(list));
  EXPECT_OK(begin(list));
  EXPECT_TRUE(is_captured(list));
  copy(list, device, host);
  then(list);
  launch_scale(list, kernel, device, 3);
  then(list);
  copy(list, host, device);
  ze_graph_handle_t graph = ended(rig, list);
  EXPECT_OK(zeKernelDestroy(kernel));
  EXPECT_FALSE(is_captured(list));
  EXPECT_EQ(pending_commands(), 0U);
  EXPECT_EQ(graph_of(graph).kernels, Strings{"scale"});
  EXPECT_EQ(graph_of(graph).edges.size(), GetParam().is_in_order ? 2U : 4U);

  ze_executable_graph_handle_t instance = instance_of(rig, graph);
  EXPECT_EQ(graph_of(instance).id, id_of(graph));
  host[5] = 1;
  ze_event_handle_t go = rig.event();
  ze_event_handle_t done = rig.event();
  EXPECT_OK(replay(list, instance, {.wait = go}));
  // On another list too, it waits for its last run.
  EXPECT_OK(replay(new_list(rig), instance, {done}));
  EXPECT_CODE(NOT_READY, zeEventHostSynchronize(done, 1000));
  EXPECT_OK(zeEventHostSignal(go));
  EXPECT_OK(zeEventHostSynchronize(done, forever));
  EXPECT_EQ(host[5], 9);
}

TEST_P(LevelZeroGraphs, AForkThatJoinsIsPartOfTheGraph) {
  gpumock::tests::check_legal([] {
    Rig rig;
    ze_command_list_handle_t primary = new_list(rig);
    ze_command_list_handle_t side = new_list(rig);
    ze_event_handle_t fork = rig.event();
    ze_event_handle_t join = rig.event();
    int* first = rig.on_device();
    int* second = rig.on_device();
    int* result = rig.host();
    EXPECT_OK(begin(primary));
    fill(primary, first, 8, {fork});
    copy(side, second, first, {join, fork});
    EXPECT_TRUE(is_captured(side));
    copy(primary, result, second, {.wait = join});
    EXPECT_OK(zeCommandListAppendSignalEvent(side, rig.event()));
    ze_executable_graph_handle_t instance = instance_of(rig, ended(rig, primary));
    EXPECT_FALSE(is_captured(side));
    for (int round = 0; round < 2; ++round) {
      EXPECT_OK(replay(primary, instance));
      rig.finish(primary);
      EXPECT_EQ(std::exchange(result[0], 0), 8);
    }
  });
}

TEST_P(LevelZeroGraphs, AForkThatNeverJoinsMakesTheGraphInvalid) {
  for (const bool joins_too_early : {false, true}) {
    Rig rig;
    ze_command_list_handle_t primary = new_list(rig);
    ze_command_list_handle_t side = new_list(rig);
    ze_event_handle_t fork = rig.event();
    ze_event_handle_t join = rig.event();
    EXPECT_OK(begin(primary));
    barrier(primary, {fork});
    barrier(side, {join, fork});
    if (joins_too_early) barrier(primary, {.wait = join});
    fill(side, rig.host(), 1);
    ze_graph_handle_t graph = nullptr;
    EXPECT_REFUSED(INVALID_ARGUMENT, end(side, &graph));
    EXPECT_RAISES("capture-violation", ERROR_GRAPH_UNJOINED_FORKS, end(primary, &graph));
    ze_executable_graph_handle_t instance = nullptr;
    EXPECT_REFUSED(INVALID_GRAPH, instantiate(graph, &instance));
    EXPECT_EQ(GRAPH(zeGraphIsEmpty)(graph),
              experimental() ? ZE_RESULT_ERROR_INVALID_GRAPH_EXP : ZE_RESULT_ERROR_INVALID_GRAPH);
    EXPECT_OK(GRAPH(zeGraphDestroy)(graph));
  }
}

TEST_P(LevelZeroGraphs, WhatACaptureCannotDoIsAViolationThatItSurvives) {
  Rig rig;
  ze_command_list_handle_t list = new_list(rig);
  ze_command_list_handle_t other = new_list(rig);
  ze_event_handle_t event = rig.event();
  EXPECT_OK(begin(list));
  EXPECT_OK(begin(other));
  barrier(list, {event});
  EXPECT_RAISES("capture-violation", ERROR_GRAPH_CAPTURE_UNSUPPORTED,
                zeEventHostSynchronize(event, forever));
  EXPECT_RAISES("capture-violation", ERROR_GRAPH_CAPTURE_MERGE_ATTEMPT,
                zeCommandListAppendWaitOnEvents(other, 1, &event));
  EXPECT_RAISES("capture-violation", ERROR_INVALID_COMMAND_LIST_TYPE,
                zeCommandListAppendWaitOnEvents(rig.list(), 1, &event));
  if (has_new_loader()) {
    EXPECT_RAISES("capture-violation", ERROR_GRAPH_CAPTURE_UNSUPPORTED,
                  NEWER(zeCommandListHostSynchronize)(list, forever));
  }
  if (GetParam().is_in_order) {
    ze_event_handle_t internal = rig.counter_based_event();
    barrier(list, {internal});
    EXPECT_RAISES("capture-violation", ERROR_GRAPH_INTERNAL_EVENT,
                  zeCommandListAppendSignalEvent(rig.in_order(), internal));
  }
  instance_of(rig, ended(rig, list));
}

TEST_P(LevelZeroGraphs, ACaptureMayFillTheApplicationsGraph) {
  Rig rig;
  ze_command_list_handle_t list = new_list(rig);
  ze_graph_handle_t graph = nullptr;
  ze_graph_handle_t seen = nullptr;
  ze_command_list_handle_t primary = nullptr;
  ze_executable_graph_handle_t instance = nullptr;
  EXPECT_OK(create(rig.context, &graph));
  EXPECT_TRUE(is_true(GRAPH(zeGraphIsEmpty)(graph)));
  EXPECT_REFUSED(INVALID_ARGUMENT, instantiate(graph, &instance));
  EXPECT_REFUSED(INVALID_ARGUMENT, GRAPH_EXT(zeGraphGetPrimaryCommandList)(graph, &primary));
  EXPECT_CODE(ERROR_COMMAND_LIST_NOT_CAPTURING, GRAPH(zeCommandListGetGraph)(list, &seen));
  EXPECT_OK(GRAPH(zeCommandListBeginCaptureIntoGraph)(list, graph, nullptr));
  EXPECT_OK(GRAPH(zeCommandListGetGraph)(list, &seen));
  EXPECT_EQ(seen, graph);
  EXPECT_REFUSED(INVALID_ARGUMENT, instantiate(graph, &instance));
  barrier(list);
  EXPECT_EQ(ended(rig, list), graph);
  EXPECT_FALSE(is_true(GRAPH(zeGraphIsEmpty)(graph)));
  EXPECT_REFUSED(INVALID_ARGUMENT, GRAPH(zeCommandListBeginCaptureIntoGraph)(list, graph, nullptr));

  EXPECT_OK(GRAPH_EXT(zeGraphGetPrimaryCommandList)(graph, &primary));
  EXPECT_EQ(refcount(primary), 1);
  EXPECT_TRUE(wraps_handles() || primary == list);
  EXPECT_OK(GRAPH_EXT(zeExecutableGraphGetSourceGraph)(instance_of(rig, graph), &seen));
  EXPECT_EQ(seen, graph);
}

TEST_P(LevelZeroGraphs, TheCallsCheckTheirArguments) {
  Rig rig;
  ze_command_list_handle_t list = new_list(rig);
  ze_graph_handle_t graph = nullptr;
  EXPECT_REFUSED(INVALID_NULL_POINTER, create(rig.context, nullptr));
  EXPECT_REFUSED(INVALID_ARGUMENT, begin(rig.list()));
  EXPECT_REFUSED(INVALID_ARGUMENT,
                 begin(rig.immediate({.mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS})));
  EXPECT_REFUSED(INVALID_ARGUMENT, GRAPH(zeCommandListBeginGraphCapture)(list, &graph));
  EXPECT_REFUSED(COMMAND_LIST_NOT_CAPTURING, end(list, &graph));
  EXPECT_OK(begin(list));
  EXPECT_REFUSED(INVALID_ARGUMENT, begin(list));
  EXPECT_REFUSED(INVALID_NULL_POINTER, GRAPH(zeCommandListGetGraph)(list, nullptr));
  EXPECT_REFUSED(INVALID_NULL_POINTER, end(list, nullptr));
  graph = ended(rig, list);
  EXPECT_REFUSED(INVALID_NULL_POINTER, instantiate(graph, nullptr));
  EXPECT_REFUSED(INVALID_NULL_POINTER, GRAPH(zeGraphDumpContents)(graph, nullptr, nullptr));
  EXPECT_REFUSED(UNKNOWN, GRAPH(zeGraphDumpContents)(graph, "", nullptr));
  EXPECT_REFUSED(INVALID_ARGUMENT,
                 GRAPH(zeGraphSetDestructionCallback)(graph, nullptr, nullptr, nullptr));
  ze_executable_graph_handle_t instance = instance_of(rig, graph);
  EXPECT_OK(replay(list, instance));
  EXPECT_REFUSED(INVALID_COMMAND_LIST_TYPE, replay(rig.list(), instance));
  EXPECT_REFUSED(INVALID_COMMAND_LIST_TYPE, replay(rig.immediate({.ordinal = 1}), instance));
}

TEST_P(LevelZeroGraphs, ACaptureMayHoldGraphsAndLists) {
  Rig rig;
  ze_command_list_handle_t list = new_list(rig);
  int* memory = rig.on_device();
  int* result = rig.host();
  ze_executable_graph_handle_t inner = instance_of(rig, captured_fill(rig, list, memory));
  ze_command_list_handle_t regular = rig.list();
  copy(regular, result, memory);
  EXPECT_OK(zeCommandListClose(regular));
  EXPECT_OK(begin(list));
  EXPECT_OK(replay(list, inner));
  if (has_new_loader()) {
    EXPECT_OK(
        NEWER(zeCommandListImmediateAppendCommandListsExp)(list, 1, &regular, nullptr, 0, nullptr));
  } else {
    copy(list, result, memory);
  }
  ze_graph_handle_t outer = ended(rig, list);
  EXPECT_OK(replay(list, instance_of(rig, outer)));
  rig.finish(list);
  EXPECT_EQ(integers_at(result), Integers(count, 1));

  const std::string path = testing::TempDir() + "gpumock-" + std::to_string(getpid()) + ".dot";
  EXPECT_OK(GRAPH(zeGraphDumpContents)(outer, path.c_str(), nullptr));
  std::string text;
  std::getline(std::ifstream(path), text, '\0');
  std::remove(path.c_str());
  for (const char* part : {"digraph graph_", "subgraph cluster_", "memset\\n64 bytes", " -> "}) {
    EXPECT_NE(text.find(part), std::string::npos) << part << " is not in " << text;
  }
}

TEST_P(LevelZeroGraphs, DestructionCallbacksRunWithTheDestruction) {
  Rig rig;
  ze_graph_handle_t graph = nullptr;
  EXPECT_OK(create(rig.context, &graph));
  int runs = 0;
  const auto note = [](void* counter) { ++*static_cast<int*>(counter); };
  EXPECT_OK(GRAPH(zeGraphSetDestructionCallback)(graph, note, &runs, nullptr));
  EXPECT_OK(GRAPH(zeGraphSetDestructionCallback)(graph, note, &runs, nullptr));
  EXPECT_EQ(runs, 0);
  EXPECT_OK(GRAPH(zeGraphDestroy)(graph));
  EXPECT_EQ(runs, 2);
}

TEST_P(LevelZeroGraphs, AReplayNamesTheNodeThatUsesFreedMemory) {
  for (const char* handles : {"quarantine", "reuse"}) {
    set_option("handles", handles);
    gpumock::tests::check_bug_kind({"use-after-release"}, [](bool buggy) {
      Rig rig;
      ze_command_list_handle_t list = new_list(rig);
      int* workspace = rig.on_device();
      ze_executable_graph_handle_t instance = instance_of(rig, captured_fill(rig, list, workspace));
      if (buggy) EXPECT_OK(zeMemFree(rig.context, rig.disown(workspace)));
      rig.on_device();
      EXPECT_OK(replay(list, instance));
      rig.finish(list);
      for (const Finding& finding : findings()) {
        EXPECT_TRUE(finding.message.starts_with("node 0 (memset) of ze_executable_graph_handle_t"));
      }
    });
  }
}

TEST_P(LevelZeroGraphs, ACaptureIsSynchronisedOrItsForkIsLeftOut) {
  for (const bool synchronises : {false, true}) {
    gpumock::tests::check_bug_kind({"capture-violation"}, [synchronises](bool buggy) {
      Rig rig;
      ze_command_list_handle_t primary = new_list(rig);
      ze_event_handle_t fork = rig.event();
      ze_event_handle_t join = rig.event();
      EXPECT_OK(begin(primary));
      barrier(primary, {fork});
      fill(new_list(rig), rig.on_device(), 1, {join, fork});
      if (buggy && synchronises) zeEventHostSynchronize(join, forever);
      if (!buggy || synchronises) barrier(primary, {.wait = join});
      ze_graph_handle_t graph = nullptr;
      if (end(primary, &graph) == ZE_RESULT_SUCCESS) EXPECT_OK(GRAPH(zeGraphDestroy)(graph));
    });
  }
}

TEST_P(LevelZeroGraphs, TwoBranchesTouchTheSameBytes) {
  gpumock::tests::check_bug_kind({"race"}, [](bool buggy) {
    Rig rig;
    ze_command_list_handle_t primary = new_list(rig);
    ze_event_handle_t fork = rig.event();
    ze_event_handle_t join = rig.event();
    int* memory = rig.on_device();
    EXPECT_OK(begin(primary));
    barrier(primary, {fork});
    fill(new_list(rig), memory, 1, {join, fork});
    copy(primary, rig.host(), memory, {.wait = buggy ? nullptr : join});
    barrier(primary, {.wait = join});
    EXPECT_OK(replay(primary, instance_of(rig, ended(rig, primary))));
    rig.finish(primary);
  });
}

TEST_P(LevelZeroGraphs, NeitherAGraphNorItsInstanceMayEndTooEarly) {
  Rig rig;
  ze_command_list_handle_t list = new_list(rig);
  ze_graph_handle_t graph = rig.disown(captured_fill(rig, list, rig.host()));
  ze_executable_graph_handle_t instance = rig.disown(instance_of(rig, graph));
  EXPECT_OK(replay(list, instance));
  EXPECT_RAISES("destroyed-in-use", SUCCESS, GRAPH(zeGraphDestroy)(graph));
  EXPECT_RAISES("destroyed-in-use", SUCCESS, GRAPH(zeExecutableGraphDestroy)(instance));
  rig.finish(list);

  EXPECT_OK(create(rig.context, &graph));
  EXPECT_OK(GRAPH(zeCommandListBeginCaptureIntoGraph)(list, graph, nullptr));
  EXPECT_RAISES("destroyed-in-use", SUCCESS, GRAPH(zeGraphDestroy)(graph));
  EXPECT_FALSE(is_captured(list));
}

TEST_P(LevelZeroGraphs, IdsIncreaseAcrossContextsAndAreNeverReused) {
  set_option("handles", "reuse");
  uint64_t last = 0;
  for (int round = 0; round < 3; ++round) {
    Rig rigs[2];
    for (Rig& rig : rigs) {
      ze_command_list_handle_t list = new_list(rig);
      ze_graph_handle_t graph = nullptr;
      EXPECT_OK(begin(list));
      EXPECT_OK(GRAPH(zeCommandListGetGraph)(list, &graph));
      const uint64_t during_capture = id_of(graph);
      EXPECT_GT(during_capture, last);
      fill(list, rig.host(), 1);
      EXPECT_EQ(id_of(rig.disown(ended(rig, list))), during_capture);
      EXPECT_OK(GRAPH(zeGraphDestroy)(graph));
      EXPECT_OK(create(rig.context, &graph));
      last = id_of(graph);
      EXPECT_GT(last, during_capture);
      EXPECT_OK(GRAPH(zeGraphDestroy)(graph));
    }
  }
}

TEST_P(LevelZeroGraphs, IdsAreUniqueAcrossThreads) {
  Rig rigs[3];
  std::vector<uint64_t> ids[3];
  std::vector<std::thread> threads;
  for (const int i : {0, 1, 2}) {
    threads.emplace_back([&, i, list = new_list(rigs[i]), memory = rigs[i].host()] {
      while (ids[i].size() < 10) ids[i].push_back(id_of(captured_fill(rigs[i], list, memory)));
    });
  }
  for (std::thread& thread : threads) thread.join();
  std::set<uint64_t> distinct;
  for (const auto& own : ids) {
    EXPECT_TRUE(std::ranges::is_sorted(own));
    distinct.insert(own.begin(), own.end());
  }
  EXPECT_EQ(distinct.size(), 30U);
}

TEST_P(LevelZeroGraphs, AnIdTakesAGraphAndAnOutput) {
  Rig rig;
  ze_graph_handle_t graph = rig.disown(captured_fill(rig, new_list(rig), rig.host()));
  const auto get_id = BY_NAME(zeGraphGetIdExt);
  uint64_t id = 0;
  EXPECT_REFUSED(INVALID_NULL_HANDLE, get_id(nullptr, &id));
  EXPECT_REFUSED(INVALID_NULL_POINTER, get_id(graph, nullptr));
  EXPECT_OK(GRAPH(zeGraphDestroy)(graph));
  EXPECT_RAISES("use-after-release", ERROR_INVALID_ARGUMENT, get_id(graph, &id));
  EXPECT_EQ(id, 0U);
}

TEST_P(LevelZeroGraphs, AnOldDriverCapturesButHasNoIds) {
  GPUMOCK_NEEDS_OPTIONS("profile=intel-gpu-1.14");
  EXPECT_FINDING("unsafe-lookup", EXPECT_EQ(function_by_name("zeGraphGetIdExt"), nullptr));
  if (!experimental()) {
    EXPECT_EQ(function_by_name("zeCommandListBeginGraphCaptureExt"), nullptr);
    return;
  }
  Rig rig;
  ze_command_list_handle_t list = new_list(rig);
  int* memory = rig.host();
  EXPECT_OK(replay(list, instance_of(rig, captured_fill(rig, list, memory))));
  rig.finish(list);
  EXPECT_EQ(memory[0], 1);
}

}  // namespace
}  // namespace gpumock::level_zero::tests
