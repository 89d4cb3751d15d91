#include "core/report/trace.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <filesystem>
#include <map>
#include <optional>

#include "core/config/options.hpp"
#include "core/os/descriptors.hpp"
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

// The program may close or reuse a descriptor that it never saw, so it is checked before each use.
class TraceOutput {
 public:
  int descriptor() {
    if (is_still_open() && status_.st_nlink != 0) return descriptor_;
    close_if_open();
    descriptor_ = moved_above_standard_error(
        open(options().trace_file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
    fstat(descriptor_, &status_);
    return descriptor_;
  }

  void close_if_open() {
    if (is_still_open()) close(descriptor_);
    descriptor_ = -1;
  }

 private:
  bool is_still_open() {
    const auto file = std::pair(status_.st_dev, status_.st_ino);
    if (fstat(descriptor_, &status_) == 0 && std::pair(status_.st_dev, status_.st_ino) == file)
      return true;
    descriptor_ = -1;
    return false;
  }

  int descriptor_ = -1;
  struct stat status_ {};
};

struct TraceState {
  pid_t process = 0;
  std::string file;
  std::map<std::uint64_t, std::string> track_names;
  std::uint64_t last_arrow = 0;
  bool has_complained = false;
  TraceOutput output;
};

TraceState& trace_state() {
  auto& state = immortal<TraceState>();
  if (state.process != getpid() || state.file != options().trace_file) {
    // A fork would share its parent's lock on the file.
    state.output.close_if_open();
    state = {getpid(), options().trace_file, {}, state.last_arrow};
  }
  return state;
}

bool append_to_trace(const std::string& events) {
  const int file = immortal<TraceState>().output.descriptor();
  if (file < 0) return false;
  TEMP_FAILURE_RETRY(flock(file, LOCK_EX));
  const off_t size = lseek(file, 0, SEEK_END);
  const bool is_empty = size < static_cast<off_t>(trace_opening.size());
  const std::string text =
      fmt::format("{}{}{}", is_empty ? trace_opening : "", events, trace_closing);
  const off_t offset = is_empty ? 0 : size - static_cast<off_t>(trace_closing.size());
  const bool written =
      pwrite(file, text.data(), text.size(), offset) == static_cast<ssize_t>(text.size());
  flock(file, LOCK_UN);
  return written;
}

std::uint64_t trace_time() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

std::string microseconds(std::uint64_t nanoseconds) {
  return fmt::format("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000);
}

}  // namespace

TraceEvents::TraceEvents() : process_(trace_state().process) {}

void TraceEvents::add(const char* phase, const char* category, const std::string& name,
                      TraceMark at, std::string_view fields) {
  text_ += fmt::format(
      ",\n"
      R"({{"ph":"{}","cat":"{}","name":{},"pid":{},"tid":{},"ts":{},{}}})",
      phase, category, json_text(name, -1), process_, at.track, microseconds(at.nanoseconds),
      fields);
}

void TraceEvents::add_slice(const char* category, const std::string& name, TraceMark began,
                            const Json& details) {
  add("X", category, name, began,
      fmt::format(R"("dur":{},"args":{})", microseconds(trace_time() - began.nanoseconds),
                  json_text(details, -1)));
}

void TraceEvents::add_arrow(const char* category, TraceMark from, TraceMark to) {
  // It happened before the trace began.
  if (from.track == 0) return;
  const std::uint64_t id =
      static_cast<std::uint64_t>(process_) << 30 | ++immortal<TraceState>().last_arrow;
  add("s", category, category, from, fmt::format(R"("id":{})", id));
  add("f", category, category, to, fmt::format(R"("id":{},"bp":"e")", id));
}

void TraceEvents::name_track(std::uint64_t track, const std::string& name) {
  if (std::exchange(immortal<TraceState>().track_names[track], name) == name) return;
  add("M", "track", "thread_name", {track},
      fmt::format(R"("args":{{"name":{}}})", json_text(name, -1)));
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

TraceMark trace_mark() { return {static_cast<std::uint64_t>(gettid()), trace_time()}; }

void trace_finding(const Finding& finding) {
  write_events([&](TraceEvents& events) {
    const Json details = {{"severity", severity_name(finding.severity)},
                          {"message", finding.message},
                          {"report", to_text(finding)}};
    events.add("i", "finding", std::string(rule_row(finding.rule).id), trace_mark(),
               R"("s":"p","args":)" + json_text(details, -1));
  });
}

}  // namespace gpumock::core
