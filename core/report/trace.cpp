#include "core/report/trace.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <filesystem>
#include <map>
#include <optional>

#include "core/config/options.hpp"
#include "core/report/folding.hpp"
#include "core/report/report_file.hpp"
#include "core/report/trace_events.hpp"
#include "core/support/escape.hpp"
#include "core/support/immortal.hpp"
#include "core/support/terminal.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

// Its first event lets every later one begin with a comma.
constexpr std::string_view trace_opening =
    R"({"displayTimeUnit":"ns","traceEvents":[)"
    "\n"
    R"({"ph":"M","name":"process_name","pid":0,"tid":0,"args":{"name":"gpumock"}})";
constexpr std::string_view trace_closing = "\n]}\n";
struct SourcesOfSites : std::map<SiteId, std::optional<std::string>> {};

struct TraceState {
  pid_t process = 0;
  std::string file;
  std::map<std::uint64_t, std::string> track_names;
  std::uint64_t last_arrow = 0;
  bool has_complained = false;
};

TraceState& trace_state() {
  auto& state = immortal<TraceState>();
  if (state.process != getpid() || state.file != options().trace_file) {
    state = {getpid(), options().trace_file, {}, state.last_arrow};
  }
  return state;
}

// It is opened anew each time, since the program may close or reuse descriptors that it never saw.
bool append_to_trace(const std::string& events) {
  const int file = open(options().trace_file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (file < 0) return false;
  while (lockf(file, F_LOCK, 0) != 0 && errno == EINTR) {
  }
  const off_t size = lseek(file, 0, SEEK_END);
  const bool is_empty = size < static_cast<off_t>(trace_opening.size());
  const std::string text =
      fmt::format("{}{}{}", is_empty ? trace_opening : "", events, trace_closing);
  const off_t offset = is_empty ? 0 : size - static_cast<off_t>(trace_closing.size());
  const bool written =
      pwrite(file, text.data(), text.size(), offset) == static_cast<ssize_t>(text.size());
  close(file);
  return written;
}

double microseconds(std::uint64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1000; }

}  // namespace

void TraceEvents::add(const char* phase, const char* category, const std::string& name,
                      TraceMark at, Json fields) {
  fields["ph"] = phase;
  fields["cat"] = category;
  fields["name"] = name;
  fields["pid"] = trace_state().process;
  fields["tid"] = at.track;
  fields["ts"] = microseconds(at.nanoseconds);
  text_ += ",\n" + json_text(fields, -1);
}

void TraceEvents::add_slice(const char* category, const std::string& name, TraceMark began,
                            Json details) {
  add("X", category, name, began,
      {{"dur", microseconds(trace_mark().nanoseconds - began.nanoseconds)},
       {"args", std::move(details)}});
}

void TraceEvents::add_arrow(const char* category, TraceMark from, TraceMark to) {
  // It happened before the trace began.
  if (from.track == 0) return;
  TraceState& state = trace_state();
  const std::uint64_t id = static_cast<std::uint64_t>(state.process) << 30 | ++state.last_arrow;
  add("s", category, category, from, {{"id", id}});
  add("f", category, category, to, {{"id", id}, {"bp", "e"}});
}

void TraceEvents::name_track(std::uint64_t track, const std::string& name) {
  if (std::exchange(trace_state().track_names[track], name) == name) return;
  add("M", "track", "thread_name", {track}, {{"args", {{"name", name}}}});
}

void write_events(const std::function<void(TraceEvents&)>& describe) noexcept {
  try {
    TraceEvents events;
    describe(events);
    if (append_to_trace(events.text())) return;
  } catch (...) {
    // Memory has run out.
  }
  if (!std::exchange(immortal<TraceState>().has_complained, true)) {
    write_message("gpumock: cannot write to the trace, which will have gaps\n");
  }
}

std::string source_of(SiteId site) {
  std::optional<std::string>& source = immortal<SourcesOfSites>()[site];
  if (!source) {
    const SharedFrame frame = leading_frame(site_frames(site));
    source = frame ? place_of(*frame) : "";
  }
  return *source;
}

void start_trace_file(const std::string& path) {
  if (std::error_code error; std::filesystem::is_other(path, error)) {
    throw InputError(
        fmt::format("the trace is rewritten in place, but {} is no plain file", printable(path)));
  }
  write_report_file(path, fmt::format("{}{}", trace_opening, trace_closing));
}

TraceMark trace_mark() {
  const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
  return {static_cast<std::uint64_t>(gettid()), static_cast<std::uint64_t>(now.count())};
}

void trace_finding(const Finding& finding) {
  write_events([&](TraceEvents& events) {
    events.add("i", "finding", std::string(rule_row(finding.rule).id), trace_mark(),
               {{"s", "p"},
                {"args",
                 {{"severity", severity_name(finding.severity)},
                  {"message", finding.message},
                  {"report", to_text(finding)}}}});
  });
}

}  // namespace gpumock::core
