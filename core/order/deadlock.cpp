#include "core/order/deadlock.hpp"

#include <fmt/core.h>

#include <set>

#include "core/config/options.hpp"
#include "core/order/queue.hpp"
#include "core/report/current_call.hpp"
#include "core/report/findings.hpp"
#include "core/support/escape.hpp"
#include "core/support/terminal.hpp"

namespace gpumock::core {
namespace {

constexpr std::size_t max_named_links = 8;

const Task* first_unfinished_need(const Task& task) {
  for (const Ref<Task>& need : task.needs()) {
    if (!need->is_finished()) return need.get();
  }
  return nullptr;
}

const Identity& with_latest_label(const Identity& remembered) {
  for (const Object* object : Object::all_live()) {
    if (object->identity().id == remembered.id) return object->identity();
  }
  return remembered;
}

bool share_queue(const Task* a, const Task* b) { return a && b && a->queue() == b->queue(); }

struct Chain {
  std::string links;
  const char* dead_end = "";
  std::vector<Evidence> evidence;
};

Chain follow_chain(const Task& awaited) {
  std::vector<Evidence> evidence{{"waited at", current_site()}};
  std::string chain;
  std::set<const Task*> seen;
  std::size_t links = 0;
  const Task* previous = nullptr;
  const Task* task = &awaited;
  for (; task && seen.insert(task).second;) {
    const Task* next = first_unfinished_need(*task);
    // Of a run of commands on one queue, the first and the last tell the story.
    const bool is_inner = task->queue() && share_queue(previous, task) && share_queue(task, next);
    if (!is_inner && (++links <= max_named_links || !next)) {
      if (previous)
        chain += links > max_named_links + 1 ? ", and so on, for " : ", which waits for ";
      if (task->queue()) {
        chain += task->activity()->describe();
        task->activity()->add_to(evidence);
      } else if (const Identity* subject = task->subject()) {
        chain += with_latest_label(*subject).describe();
        evidence.push_back({"created at", subject->created});
      } else {
        chain += "a signal";
      }
    }
    previous = std::exchange(task, next);
  }
  const char* cause = task                ? ", which closes a circle"
                      : previous->queue() ? ", which waits for something that never happens"
                                          : ", which nothing has signalled or will";
  return {std::move(chain), cause, std::move(evidence)};
}

}  // namespace

void note_long_wait(const Task& awaited) {
  const Chain chain = follow_chain(awaited);
  write_message(fmt::format(
      "gpumock: note: a call has long been waiting for {}; another thread or process may still "
      "end that wait, and --deadlock-ms sets a limit to it\n{}",
      printable(chain.links), to_text({{"waited at", site_frames(current_site())}})));
}

void report_deadlock(const Task& awaited, bool has_other_threads) {
  const auto [chain, cause, evidence] = follow_chain(awaited);
  raise(Rule::deadlock,
        fmt::format("this call waits for {}{}{}", chain, cause,
                    has_other_threads
                        ? fmt::format("; no other thread has helped in {} ms (see deadlock-ms)",
                                      options().deadlock_time.count())
                        : ""),
        evidence);
}

}  // namespace gpumock::core
