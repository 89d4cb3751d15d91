#include "core/calls/fallible_calls.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <map>
#include <set>

#include "core/calls/call.hpp"
#include "core/os/sanitizers.hpp"
#include "core/report/finding_records.hpp"
#include "core/report/journal.hpp"
#include "core/support/immortal.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

// A record is this, the number of the first call, a blank, and the call in the form of a finding
// whose message is the code. Its count is the number of the last call.
constexpr std::string_view call_record_prefix = "call ";

struct LastCallNumbers : std::map<std::pair<pid_t, SiteId>, Journal::Counter*> {};

}  // namespace

void note_injected_fault() {
  ++journal().counters().injected_faults;
  if (has_thread_sanitizer()) ++journal().counters().faults_under_thread_sanitizer;
  call_on_address_error([](const char* /*report*/) { ++journal().counters().sanitizer_errors; });
}

void note_if_fallible(Call& call) {
  const EntryPoint& entry = call.entry();
  const Code code = entry.fault_code;
  if (code == 0) return;
  const auto [last, is_new] = immortal<LastCallNumbers>().try_emplace({getpid(), call.site()});
  if (is_new) {
    const Finding record{.function = entry.name,
                         .message = entry.api->names.code_name(code),
                         .stacks = {{"failed at", site_frames(call.site())}}};
    last->second = journal().append(
        fmt::format("{}{} {}", call_record_prefix, entry.calls, to_journal_text(record)));
  }
  if (last->second) *last->second = entry.calls;
}

std::vector<FallibleCall> fallible_calls_in(const Journal& journal) {
  std::vector<FallibleCall> calls;
  // Each process counts for itself, so one fault strikes the same call in all of them.
  std::set<std::string> faults;
  FindingReader reader(journal);
  for (Journal::Entry entry : journal.entries()) {
    if (!entry.text.starts_with(call_record_prefix)) continue;
    entry.text.remove_prefix(call_record_prefix.size());
    const std::size_t blank = entry.text.find(' ');
    const auto first = parse_unsigned(entry.text.substr(0, blank));
    const auto record = reader.read(entry.text.substr(blank + 1));
    if (!first || !record) continue;
    for (const std::uint64_t number : {*first, entry.count}) {
      std::string fault = fmt::format("{}@{}={}", record->function, number, record->message);
      if (faults.insert(fault).second) calls.push_back({record->function, fault, record->stacks});
    }
  }
  return calls;
}

}  // namespace gpumock::core
