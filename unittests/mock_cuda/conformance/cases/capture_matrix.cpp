// What each call answers during a capture on s, and what becomes of the capture.
#include "support/api_table.hpp"

namespace conformance::capture_matrix {

struct Setting {
  CUstream* captured = &s;
  bool other_thread = false;
  CUstreamCaptureMode thread_mode = GLOBAL;  // the default of every thread
};

static std::string during_capture(const Api& api, CUstreamCaptureMode mode,
                                  const Setting& setting) {
  api.prepare();
  cuCtxSynchronize();
  CUstream stream = *setting.captured;
  cuStreamBeginCapture(stream, mode);
  CUresult result{};
  const auto call = [&] {
    CUstreamCaptureMode exchanged = setting.thread_mode;
    cuThreadExchangeStreamCaptureMode(&exchanged);
    result = api.call();
    cuThreadExchangeStreamCaptureMode(&exchanged);
  };
  setting.other_thread ? on_thread(ctx, call) : call();
  const std::string state = status(stream);
  CUgraph graph = nullptr;
  cuStreamEndCapture(stream, &graph);
  std::string text = show(result) + " " + state;
  if (!graph) return text;
  if (!nodes_of(graph).empty()) text += " " + shape(graph);
  cuGraphDestroy(graph);
  return text;
}

// One answer if the three capture modes agree.
static std::string in_each_mode(const Api& api, const Setting& setting) {
  std::string global = during_capture(api, GLOBAL, setting);
  const std::string local = during_capture(api, THREAD_LOCAL, setting);
  const std::string relaxed = during_capture(api, RELAXED, setting);
  if (global == local && local == relaxed) return global;
  return "global: " + global + ", thread-local: " + local + ", relaxed: " + relaxed;
}

static void try_calls(const std::vector<Api>& calls, const Setting& setting) {
  for (const Api& api : calls) OBSERVE(api.text, in_each_mode(api, setting));
}

// Stream calls go to a stream that is not capturing.
static void try_bystanders(const Setting& setting) {
  set_up_api_table();
  on = t;
  try_calls(all_calls(), setting);
}

CASE(same_thread) { try_bystanders({}); }
CASE(same_thread_made_thread_local) { try_bystanders({.thread_mode = THREAD_LOCAL}); }
CASE(same_thread_made_relaxed) { try_bystanders({.thread_mode = RELAXED}); }
CASE(other_thread) { try_bystanders({.other_thread = true}); }
CASE(other_thread_made_thread_local) {
  try_bystanders({.other_thread = true, .thread_mode = THREAD_LOCAL});
}
CASE(other_thread_made_relaxed) { try_bystanders({.other_thread = true, .thread_mode = RELAXED}); }

CASE(on_the_capturing_stream) {
  set_up_api_table();
  on = s;
  try_calls(stream_calls(), {});
  const Label label("other thread");
  try_calls(stream_calls(), {.other_thread = true});
}

CASE(on_the_legacy_stream) {
  set_up_api_table();
  try_calls(stream_calls(), {});
}

CASE(on_the_legacy_stream_while_non_blocking_captures) {
  set_up_api_table();
  CUstream captured = new_stream(CU_STREAM_NON_BLOCKING);
  try_calls(all_calls(), {.captured = &captured});
}

CASE(on_an_invalidated_stream) {
  set_up_api_table();
  on = s;
  for (const Api& api : all_calls()) {
    api.prepare();
    cuCtxSynchronize();
    cuStreamBeginCapture(s, GLOBAL);
    cuStreamQuery(s);
    OBSERVE(api.text, api.call());
    end_capture(s);
  }
}

}  // namespace conformance::capture_matrix
