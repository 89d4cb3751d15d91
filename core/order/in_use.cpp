#include "core/order/in_use.hpp"

#include <fmt/core.h>

#include "core/report/current_call.hpp"
#include "core/report/findings.hpp"

namespace gpumock::core {
namespace {

struct ObjectUsage : Attachment {
  std::size_t unfinished_count = 0;
  Tasks unfinished;  // and some that have finished since
  Activities started;
  Ref<Activity> allocated_by;
  Ref<Activity> freed_by;
};

ObjectUsage& usage_of(const Object& object) {
  if (!object.attachment) object.attachment = std::make_unique<ObjectUsage>();
  return static_cast<ObjectUsage&>(*object.attachment);
}

template <typename Visit>
void for_each_used(const Uses& uses, Queue& queue, Visit visit) {
  for (const Ref<Object>& object : uses.certain) visit(*object);
  visit(queue);
}

void begin_use(Task& task, Object& object) {
  object.add_use();
  ObjectUsage& usage = usage_of(object);
  if (usage.unfinished.size() > 2 * ++usage.unfinished_count) {
    std::erase_if(usage.unfinished, [](const Ref<Task>& user) { return user->is_finished(); });
  }
  usage.unfinished.emplace_back(&task);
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
  if (!object.attachment) return {};
  Tasks& users = usage_of(object).unfinished;
  std::erase_if(users, [](const Ref<Task>& task) { return task->is_finished(); });
  return users;
}

std::span<const Ref<Activity>> started_users_of(const Object& object) {
  if (!object.attachment) return {};
  return usage_of(object).started.all();
}

const Activity* find_unknown_user(const Object& object) {
  // The newest, which is the same under every schedule.
  const Activity* newest = nullptr;
  const auto consider = [&](const Activity& user) {
    if (!newest || user.sequence > newest->sequence) newest = &user;
  };
  for (const Ref<Activity>& user : started_users_of(object)) {
    if (!user->stamp.is_known()) consider(*user);
  }
  for (const Ref<Task>& task : unfinished_users_of(object)) consider(*task->activity());
  return newest;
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

void begin_uses(Task& task) {
  const Uses& uses = task.pending()->uses;
  for (const Ref<Object>& object : uses.guessed) object->add_use();
  for_each_used(uses, *task.queue(), [&](Object& object) { begin_use(task, object); });
}

void add_late_use(Task& task, Object& object) {
  task.pending()->uses.certain.emplace_back(&object);
  begin_use(task, object);
  usage_of(object).started.add(task.activity());
}

void end_uses(const Uses& uses, Queue& queue) {
  for (const Ref<Object>& object : uses.guessed) object->remove_use();
  for_each_used(uses, queue, [](Object& object) {
    if (ObjectUsage& usage = usage_of(object); --usage.unfinished_count == 0)
      usage.unfinished.clear();
    object.remove_use();
  });
}

void check_uses(const Task& task) {
  const Uses& uses = task.pending()->uses;
  const Ref<Activity>& activity = task.activity();
  const Clock& clock = task.clock();
  for_each_used(uses, *task.queue(), [&](Object& object) {
    ObjectUsage& usage = usage_of(object);
    usage.started.add(activity);
    if (usage.allocated_by && !clock.includes(usage.allocated_by->stamp)) {
      report_early_use(object, *std::exchange(usage.allocated_by, nullptr), *activity);
    }
    // Graph memory is allocated again after its free, so a use that follows one is in order.
    if (usage.freed_by && !clock.includes(usage.freed_by->stamp)) {
      report_unordered_free(object, *std::exchange(usage.freed_by, nullptr), *activity);
    }
  });
  for (const Ref<Object>& object : uses.allocates) {
    ObjectUsage& usage = usage_of(*object);
    usage.allocated_by = activity;
    for (const Ref<Activity>& user : usage.started.all()) {
      if (user->sequence <= activity->sequence) continue;
      report_early_use(*object, *std::exchange(usage.allocated_by, nullptr), *user);
      break;
    }
  }
  for (const Ref<Object>& object : uses.frees) {
    ObjectUsage& usage = usage_of(*object);
    usage.freed_by = activity;
    for (const Ref<Activity>& user : usage.started.all()) {
      if (clock.includes(user->stamp)) continue;
      report_unordered_free(*object, *std::exchange(usage.freed_by, nullptr), *user);
      break;
    }
  }
}

}  // namespace gpumock::core
