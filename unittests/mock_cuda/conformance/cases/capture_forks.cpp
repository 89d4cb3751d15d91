// Captures that involve several streams: forks, joins, merges, events and dependencies.
#include "support/capture_tools.hpp"

namespace conformance::capture_forks {

CASE(two_captures_at_once) {
  set_up();
  EACH(CUstreamCaptureMode, first, GLOBAL, THREAD_LOCAL, RELAXED) {
    EACH(CUstreamCaptureMode, second, GLOBAL, THREAD_LOCAL, RELAXED) {
      const auto both = [&](const char* what, const std::function<CUresult()>& call) {
        begin_with_fill(s, first);
        begin_with_fill(t, second);
        OBSERVE(what, call());
        SEE(status(s) + " " + status(t));
        end_capture(s);
        end_capture(t);
      };
      both("cuMemAlloc", [] { return cuMemAlloc(made, 4); });
      both("cuMemAlloc on another thread", [] {
        CUresult result;
        on_thread(ctx, [&] { result = cuMemAlloc(made, 4); });
        return result;
      });
      both("cuStreamQuery(s)", [] { return cuStreamQuery(s); });
    }
  }
  begin_with_fill(s);
  begin_with_fill(t);
  begin_with_fill(nb);
  SEE(id_of(t) - id_of(s));
  SEE(fill(nullptr));
  SEE(status(s) + " " + status(t) + " " + status(nb));
  end_capture(s);
  end_capture(t);
  end_capture(nb);
  begin_with_fill(s);
  begin_with_fill(t);
  SEE(follow(t, s));
  SEE(status(s) + " " + status(t));
  SEE(end_capture(s));
  SEE(end_capture(t));
}

CASE(fork_and_join) {
  set_up();
  const auto scenario = [](const char* name, void (*body)()) {
    const Label label(name);
    begin_with_fill(s);
    follow(t, s);
    body();
    SEE(frontier(s) + " " + frontier(t));
    SEE(end_capture(s));
    SEE(status(s) + " " + status(t) + " " + status(nb));
  };
  scenario("idle fork", [] {
    SEE(id_of(s) == id_of(t));
    SEE(graph_in(s) == graph_in(t));
  });
  scenario("idle fork, origin goes on", [] { fill(s); });
  scenario("unjoined", [] { fill(t); });
  scenario("joined", [] {
    fill(t);
    follow(s, t);
  });
  scenario("joined twice", [] {
    fill(t);
    fill(s);
    follow(s, t);
    follow(s, t);
    fill(s);
  });
  scenario("joined with a redundant edge", [] {
    fill(t);
    follow(s, t);
    fill(s);
  });
  scenario("work after the join", [] {
    fill(t);
    follow(s, t);
    fill(t);
  });
  scenario("joined through a third", [] {
    fill(t);
    follow(nb, t);
    fill(nb);
    follow(s, nb);
  });
  scenario("fork drops its dependencies", [] {
    fill(t);
    cuStreamUpdateCaptureDependencies(t, nullptr, nullptr, 0, CU_STREAM_SET_CAPTURE_DEPENDENCIES);
  });
  scenario("origin drops its dependencies", [] {
    cuStreamUpdateCaptureDependencies(s, nullptr, nullptr, 0, CU_STREAM_SET_CAPTURE_DEPENDENCIES);
  });
  scenario("joined by hand", [] {
    fill(t);
    cuStreamUpdateCaptureDependencies(s, &nodes_of(graph_in(s)).at(1), nullptr, 1,
                                      CU_STREAM_ADD_CAPTURE_DEPENDENCIES);
  });
  scenario("loose node added by hand", [] { add(graph_in(s), "empty"); });
  scenario("unjoined, ended on another thread", [] {
    fill(t);
    on_thread(ctx, [] { SEE(end_capture(s)); });
  });
  scenario("fork ended on another thread", [] { on_thread(ctx, [] { SEE(end_capture(t)); }); });
  scenario("invalidated, ended on the fork", [] {
    cuStreamQuery(s);
    SEE(end_capture(t));
  });
  scenario("waits for itself", [] { SEE(follow(s, s)); });
  scenario("ended on the fork", [] { SEE(end_capture(t)); });
  scenario("begun on the fork", [] { SEE(cuStreamBeginCapture(t, GLOBAL)); });
  scenario("invalidated on the fork", [] {
    fill(t);
    SEE(cuStreamSynchronize(t));
  });
  scenario("forked after invalidation", [] {
    cuEventRecord(e, s);
    cuStreamQuery(s);
    SEE(cuStreamWaitEvent(nb, e, 0));
    SEE(status(nb));
    SEE(cuEventQuery(e));
  });
  scenario("forked to the legacy stream", [] { SEE(follow(nullptr, s)); });
  scenario("forked to the per-thread stream", [] {
    SEE(follow(CU_STREAM_PER_THREAD, s));
    SEE(status(CU_STREAM_PER_THREAD));
  });
  scenario("external wait for a captured event", [] {
    cuEventRecord(e, s);
    SEE(cuStreamWaitEvent(t, e, CU_EVENT_WAIT_EXTERNAL));
    follow(s, t);
  });
  scenario("external wait from outside", [] {
    cuEventRecord(e, s);
    SEE(cuStreamWaitEvent(nb, e, CU_EVENT_WAIT_EXTERNAL));
  });
  scenario("wait for an external record", [] {
    CUevent event = new_event();
    cuEventRecordWithFlags(event, s, CU_EVENT_RECORD_EXTERNAL);
    SEE(cuStreamWaitEvent(nb, event, 0));
    SEE(status(nb));
  });
  cuStreamBeginCapture(nb, GLOBAL);
  SEE(follow(nullptr, nb));
  SEE(status(nb));
  SEE(end_capture(nb));
  cuStreamBeginCapture(nb, GLOBAL);
  SEE(follow(s, nb));
  SEE(status(nullptr));
  SEE(end_capture(nb));
}

CASE(captured_events) {
  set_up();
  static CUevent event;
  const std::vector<Change<CUresult>> uses = {CHANGE(p = cuEventQuery(event)),
                                              CHANGE(p = cuEventSynchronize(event)),
                                              CHANGE(p = cuEventElapsedTime(made, event, f)),
                                              CHANGE(p = cuStreamWaitEvent(nb, event, 0)),
                                              CHANGE(p = cuCtxWaitEvent(ctx, event)),
                                              CHANGE(p = cuEventRecord(event, nb)),
                                              CHANGE(p = cuEventDestroy(event))};
  cuEventRecord(f, nb);
  cuCtxSynchronize();
  for (const auto& use : uses) {
    const auto observe = [&] {
      CUresult result{};
      OBSERVE(use.text + std::strlen("p = "), (use.apply(result), result));
    };
    const auto record = [](CUstreamCaptureMode mode) {
      event = new_event();
      begin_with_fill(s, mode);
      cuEventRecord(event, s);
    };
    EACH(CUstreamCaptureMode, mode, GLOBAL, RELAXED) {
      record(mode);
      observe();
      SEE(end_capture(s));
    }
    {
      const Label label("ended");
      record(GLOBAL);
      end_capture(s);
      observe();
      SEE(status(nb));
    }
    {
      const Label label("ended invalid");
      record(GLOBAL);
      cuStreamQuery(s);
      end_capture(s);
      observe();
    }
  }
  begin_with_fill(s);
  cuEventRecord(e, s);
  end_capture(s);
  begin_with_fill(s);
  SEE(cuStreamWaitEvent(s, e, 0));
  SEE(end_capture(s));
  begin_with_fill(s);
  SEE(cuStreamWaitEvent(s, e, CU_EVENT_WAIT_EXTERNAL));
  SEE(end_capture(s));
  SEE(cuEventRecord(e, s));
  SEE(cuEventSynchronize(e));
}

CASE(update_dependencies) {
  set_up();
  CUgraphNode outsider = add(g, "empty");
  SEE(cuStreamUpdateCaptureDependencies(s, nullptr, nullptr, 0, 1));
  SEE(cuStreamUpdateCaptureDependencies(s, nullptr, nullptr, 0, 2));
  SEE(cuStreamUpdateCaptureDependencies(nullptr, nullptr, nullptr, 0, 1));
  RANGE(flags, 0, 2) {
    EACH(std::string, list, "none", "first", "last", "both", "twice", "added", "outsider", "null") {
      begin_with_fill(s);
      fill(s);
      const Nodes known = nodes_of(graph_in(s));
      Nodes wanted;
      if (list == "first" || list == "both") wanted.push_back(known.at(0));
      if (list == "last" || list == "both") wanted.push_back(known.at(1));
      if (list == "twice") wanted = {known.at(0), known.at(0)};
      if (list == "added") wanted = {add(graph_in(s), "empty")};
      if (list == "outsider") wanted = {outsider};
      if (list == "null") wanted = {nullptr};
      SEE(cuStreamUpdateCaptureDependencies(s, wanted.data(), nullptr, wanted.size(), flags));
      SEE(frontier(s));
      fill(s);
      SEE(end_capture(s));
    }
  }
  begin_with_fill(s);
  SEE(cuStreamUpdateCaptureDependencies(s, nullptr, nullptr, 1, 0));
  SEE(cuGraphDestroyNode(nodes_of(graph_in(s)).at(0)));
  SEE(frontier(s));
  cuStreamQuery(s);
  SEE(cuStreamUpdateCaptureDependencies(s, nullptr, nullptr, 0, 1));
  SEE(end_capture(s));
}

}  // namespace conformance::capture_forks
