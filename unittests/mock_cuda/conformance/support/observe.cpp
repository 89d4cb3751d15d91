#include "support/observe.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace conformance {
namespace {

constexpr uint64_t untouched_bytes = 0x5a5a5a5a5a5a5a5a;

struct Slot {
  uint64_t bytes[4];  // room for a driver that writes more than the case expects
  size_t size;
  Output::Formatter format;
  bool opaque;
};
struct NamedRange {
  std::string name;
  uintptr_t start;
  size_t size;
};

// A case observes on one thread at a time, so none of this needs a lock.
const Case* current_case;
Transcript* current_transcript;
Slot slots[4];
std::vector<NamedRange> named_ranges;
std::vector<std::string> labels;

// A line break after a bracket becomes a space when an expression is turned into text.
std::string without_layout(const std::string& expression) {
  std::string text;
  for (const char c : expression) {
    if (c != ' ' || text.empty() || (text.back() != '(' && text.back() != '{')) text += c;
  }
  return text;
}

std::string show_slot(const Slot& slot) {
  if (std::memcmp(slot.bytes, &untouched_bytes, slot.size) == 0) return "untouched";
  if (!slot.opaque) return slot.format(slot.bytes);
  const uint64_t zero = 0;
  return std::memcmp(slot.bytes, &zero, slot.size) == 0 ? "zero" : "set";
}

}  // namespace

std::vector<Case>& all_cases() {
  static std::vector<Case> cases;
  return cases;
}

bool add_case(const char* file, const char* name, void (*body)()) {
  std::string area = file;
  area.erase(0, area.rfind('/') + 1);
  all_cases().push_back({area.substr(0, area.find('.')), name, body});
  return true;
}

void run_case(const Case& test, Transcript& transcript) {
  current_case = &test;
  current_transcript = &transcript;
  test.body();
}

void say(const std::string& expression, const std::string& result) {
  std::string line = current_case->name + " | " + without_layout(expression);
  for (const auto& label : labels) line += " [" + without_layout(label) + "]";
  line += " | " + result + "\n";
  Transcript& transcript = *current_transcript;
  if (transcript.size + line.size() > sizeof transcript.text) {
    std::fprintf(stderr, "%s says more than a transcript holds\n", current_case->name.c_str());
    _exit(EXIT_FAILURE);
  }
  transcript.size += line.copy(transcript.text + transcript.size, line.size());
}

void skip(const std::string& reason) {
  reason.copy(current_transcript->skip_reason, sizeof current_transcript->skip_reason - 1);
  _exit(0);
}

void give_name(const std::string& name, uintptr_t value, size_t size) {
  named_ranges.insert(named_ranges.begin(), {name, value, size});
}

std::string show_address(uintptr_t value) {
  if (value == 0) return "null";
  for (const auto& [name, start, size] : named_ranges) {
    if (value - start < size) return value == start ? name : name + "+" + show(value - start);
  }
  return "unnamed";
}

std::string show(CUresult result) {
  const char* name = nullptr;
  cuGetErrorName(result, &name);
  return name ? name : std::to_string(result);
}

std::string show(const char* text) { return text ? '"' + std::string(text) + '"' : "null"; }

void* Output::claim(size_t size, Formatter format) const {
  slots[slot_] = {{untouched_bytes}, size, format, opaque_};
  return slots[slot_].bytes;
}

Label::Label(const std::string& text) { labels.push_back(text); }
Label::~Label() { labels.pop_back(); }

bool begin_call(const char* expression) {
  Transcript& transcript = *current_transcript;
  const unsigned call = ++transcript.calls_begun;
  if (std::count(transcript.crashing_calls, transcript.crashing_calls + transcript.crash_count,
                 call)) {
    say(expression, "CRASH");
    return false;
  }
  for (Slot& slot : slots) slot.format = nullptr;
  transcript.call_in_flight = call;
  return true;
}

std::string end_call(const std::string& result) {
  std::string text = result;
  const char* separator = " -> ";
  for (const Slot& slot : slots) {
    if (!slot.format) continue;
    text += separator + show_slot(slot);
    separator = ", ";
  }
  current_transcript->call_in_flight = 0;
  return text;
}

}  // namespace conformance
