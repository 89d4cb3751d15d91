#include "core/sim/time_queries.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/report/current_call.hpp"
#include "core/report/findings.hpp"
#include "core/sim/executor.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

// The last from each call site.
struct UnansweredQueries : std::map<SiteId, Ref<Activity>> {};

}  // namespace

bool query_for_time(std::span<const Ref<Task>> tasks) {
  const bool is_answered = executor().query(tasks);
  note_time_query(tasks, is_answered);
  return is_answered;
}

void note_time_query(std::span<const Ref<Task>> tasks, bool is_answered) {
  auto& unanswered = immortal<UnansweredQueries>();
  if (is_answered) {
    for (const Ref<Task>& task : tasks) {
      std::erase_if(unanswered, [&](const auto& entry) {
        return entry.second.get() == task->activity().get();
      });
    }
    return;
  }
  // A test may hold a command back to get this very answer. For one that has run, it is chance.
  if (!std::ranges::all_of(tasks, [](const Ref<Task>& task) { return task->is_finished(); }))
    return;
  for (const Ref<Task>& task : tasks) {
    if (!task->is_known() && task->activity()) unanswered[current_site()] = task->activity();
  }
}

void report_unanswered_time_queries() {
  for (const auto& [site, command] : immortal<UnansweredQueries>()) {
    std::vector<Evidence> evidence{{"asked at", site}};
    command->add_to(evidence);
    raise(Rule::invalid_call,
          fmt::format("the program asks for the time of {} without waiting for it, is told that it "
                      "is not ready, and never asks again",
                      command->describe()),
          evidence);
  }
}

void forget_time_queries() { immortal<UnansweredQueries>().clear(); }

}  // namespace gpumock::core
