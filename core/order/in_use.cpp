#include "core/order/in_use.hpp"

#include <fmt/core.h>

#include "core/report/current_call.hpp"
#include "core/report/findings.hpp"
#include "core/sim/executor.hpp"

namespace gpumock::core {
namespace {

// Guessed pointers are left out: a guess is no ground for an error.
template <typename Visit>
void for_each_used(const Command& command, Object& queue, Visit visit) {
  visit(queue);
  command.for_each_place([&](const Place& place) {
    if (place.owner) visit(*place.owner);
  });
  for (const Ref<Object>& object : command.also_uses) visit(*object);
}

const Activity* find_unknown_user(const Object& object) {
  const Usage* usage = object.usage_if_any();
  if (!usage) return nullptr;
  // The newest, which is the same under every schedule.
  const Activity* newest = nullptr;
  const auto consider = [&](const Activity& user) {
    if (!newest || user.sequence > newest->sequence) newest = &user;
  };
  for (const Ref<Activity>& user : usage->started.all()) {
    if (!user->stamp.is_known()) consider(*user);
  }
  for (const Ref<Task>& task : unfinished_users_of(object)) consider(*task->activity());
  return newest;
}

void report_unordered_free(const Object& object, const Activity& free, const Activity& user) {
  std::vector<Evidence> evidence{{"freed at", free.origin}};
  user.add_to(evidence);
  evidence.push_back({"created at", object.identity().created});
  raise(Rule::destroyed_in_use,
        fmt::format("{} is freed on {}, but nothing orders that after {}, which uses it",
                    object.describe(), free.queue->identity.describe(), user.describe()),
        evidence);
}

void report_early_use(const Object& object, const Activity& allocation, const Activity& user) {
  std::vector<Evidence> evidence;
  user.add_to(evidence);
  evidence.push_back({"allocated at", allocation.origin});
  raise(Rule::race,
        fmt::format("{} uses {}, but nothing orders that after its allocation on {}",
                    user.describe(), object.describe(), allocation.queue->identity.describe()),
        evidence);
}

}  // namespace

Tasks unfinished_users_of(const Object& object) {
  Tasks users;
  const Usage* usage = object.usage_if_any();
  if (!usage || (usage->unstarted == 0 && executor().working_tasks() == 0)) return users;
  for (Task* task : executor().unfinished_tasks()) {
    bool uses_it = false;
    for_each_used(task->command(), *task->queue(),
                  [&](const Object& used) { uses_it = uses_it || &used == &object; });
    if (uses_it) users.emplace_back(task);
  }
  return users;
}

bool report_if_in_use(const Object& object, std::string_view verb) {
  const Activity* user = find_unknown_user(object);
  if (!user) return false;
  std::vector<Evidence> evidence{{fmt::format("{} at", verb), current_site()}};
  user->add_to(evidence);
  evidence.push_back({"created at", object.identity().created});
  raise(Rule::destroyed_in_use,
        fmt::format("{} is {}, but {} uses it, and the host has not waited for that",
                    object.describe(), verb, user->describe()),
        evidence);
  return true;
}

void note_submitted_uses(const Command& command, Object& queue) {
  for_each_used(command, queue, [](Object& object) { ++object.usage().unstarted; });
}

void note_started_uses(const Command& command, Object& queue, const Ref<Activity>& activity,
                       const Clock& clock) {
  for_each_used(command, queue, [&](Object& object) {
    Usage& usage = object.usage();
    --usage.unstarted;
    usage.started.add(activity);
    if (usage.allocated_by && !clock.includes(usage.allocated_by->stamp)) {
      report_early_use(object, *std::exchange(usage.allocated_by, nullptr), *activity);
    }
    // Graph memory is allocated again after its free, so a use that follows one is in order.
    if (usage.freed_by && !clock.includes(usage.freed_by->stamp)) {
      report_unordered_free(object, *std::exchange(usage.freed_by, nullptr), *activity);
    }
  });
  for (const Ref<Object>& object : command.allocates) {
    Usage& usage = object->usage();
    usage.allocated_by = activity;
    for (const Ref<Activity>& user : usage.started.all()) {
      if (user->sequence <= activity->sequence) continue;
      report_early_use(*object, *std::exchange(usage.allocated_by, nullptr), *user);
      break;
    }
  }
  for (const Ref<Object>& object : command.frees) {
    Usage& usage = object->usage();
    usage.freed_by = activity;
    for (const Ref<Activity>& user : usage.started.all()) {
      if (clock.includes(user->stamp)) continue;
      report_unordered_free(*object, *std::exchange(usage.freed_by, nullptr), *user);
      break;
    }
  }
}

}  // namespace gpumock::core
