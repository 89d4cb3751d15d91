#include "core/calls/call_trace.hpp"

#include "core/calls/call.hpp"
#include "core/ledger/handles.hpp"
#include "core/report/trace_events.hpp"

namespace gpumock::core {
namespace {

void describe_call(TraceEvents& events, Call& call, const void* handle, TraceMark began) {
  const EntryPoint& entry = call.entry();
  Json details;
  details["result"] = entry.api->names.code_name(call.code());
  details["source"] = source_of(call.site());
  if (const HandleSlot* slot = find_handle(handle); slot && slot->identity().kind) {
    details["object"] = slot->identity().describe();
  }
  events.add_slice("call", entry.name, began, details);
}

}  // namespace

void trace_call(Call& call, const void* handle, TraceMark began) {
  write_events([&](TraceEvents& events) { describe_call(events, call, handle, began); });
}

}  // namespace gpumock::core
