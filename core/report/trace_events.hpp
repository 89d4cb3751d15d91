// For the code that describes something in the trace.
#pragma once

#include <functional>
#include <string>

#include "core/report/site.hpp"
#include "core/report/trace.hpp"
#include "core/support/json.hpp"

namespace gpumock::core {

class TraceEvents {
 public:
  TraceEvents();

  const std::string& text() const { return text_; }

  // `fields` are further members of the event, as JSON.
  void add(const char* phase, const char* category, const std::string& name, TraceMark at,
           std::string_view fields);
  // It ends now.
  void add_slice(const char* category, const std::string& name, TraceMark began,
                 const Json& details);
  void add_arrow(const char* category, TraceMark from, TraceMark to);
  void name_track(std::uint64_t track, const std::string& name);

 private:
  int process_;
  std::string text_;
};

// A trace that cannot be written is no reason to fail the program's call.
void write_events(const std::function<void(TraceEvents&)>& describe) noexcept;

// "pipeline.cpp:88"
std::string source_of(SiteId site);

}  // namespace gpumock::core
