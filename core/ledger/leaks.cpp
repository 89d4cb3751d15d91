#include "core/ledger/leaks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "core/config/options.hpp"
#include "core/ledger/kept.hpp"
#include "core/ledger/object.hpp"
#include "core/report/findings.hpp"
#include "core/report/journal.hpp"
#include "core/report/suppression.hpp"
#include "core/support/immortal.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

// A list for each open test or round.
struct SetAsideReferences : std::vector<std::vector<std::pair<Ref<Object>, std::uint32_t>>> {};

// For each open block of lasting references, how many each object had leaked before it, by id.
struct LastingBlocks : std::vector<std::map<std::uint64_t, std::uint32_t>> {};

struct LeakGroup {
  const Object* first = nullptr;
  Rule rule = Rule::leak;
  std::uint64_t objects = 0;
  std::uint64_t bytes = 0;
};

// Those that the application did release, and that only this object's chain of holds keeps.
void collect_kept_alive(const Object& object, std::vector<std::string>& descriptions) {
  for (const Object* parent : object.parents()) {
    if (parent->references() > 0) continue;
    descriptions.push_back(parent->describe());
    collect_kept_alive(*parent, descriptions);
  }
}

std::string leak_message(const LeakGroup& group) {
  const Object& object = *group.first;
  const char* ended = object.identity().kind->ended;
  const bool is_leak = group.rule == Rule::leak;
  std::string message =
      !is_leak ? fmt::format("{} is kept until exit, and never {}", object.describe(), ended)
      : object.history() || object.references() > 1
          ? fmt::format("{} still has {}", object.describe(),
                        counted(object.leaked_references(), "reference"))
          : fmt::format("{} was never {}", object.describe(), ended);
  if (group.objects > 1) {
    message +=
        fmt::format("; {} objects {} from here", group.objects, is_leak ? "leaked" : "are kept");
    if (group.bytes != 0) message += fmt::format(", {} in all", counted(group.bytes, "byte"));
  }
  std::vector<std::string> kept_alive;
  collect_kept_alive(object, kept_alive);
  if (!kept_alive.empty()) message += fmt::format("; it keeps {} alive", join(kept_alive, " and "));
  return message;
}

std::size_t depth_of(const Object& object) {
  std::size_t depth = 0;
  for (const Object* parent : object.parents()) depth = std::max(depth, depth_of(*parent) + 1);
  return depth;
}

// Lines with a condition go object by object. The others hide whole findings.
class ConditionalSuppressions {
 public:
  bool hide(const Object& object) {
    return std::ranges::any_of(options().suppressions, [&](const Suppression& line) {
      if (line.condition == LeakCondition::none || !object.meets(line.condition)) return false;
      const SiteId created = object.identity().created;
      const auto [verdict, is_new] = verdicts_.try_emplace({&line, created});
      if (is_new && would_match(line, Rule::leak, {{"created at", created}})) {
        verdict->second = true;
        note_match(line);
        ++journal().counters().suppressed;
      }
      return verdict->second;
    });
  }

 private:
  std::map<std::pair<const Suppression*, SiteId>, bool> verdicts_;
};

void report_held_objects(Rule (*rule_for)(const Object&)) {
  std::vector<LeakGroup> groups;
  std::map<std::tuple<SiteId, const Kind*, Rule>, std::size_t> group_index;
  ConditionalSuppressions suppressions;
  for (const Object* object : Object::all_live()) {
    if (object->leaked_references() == 0 || suppressions.hide(*object)) continue;
    const Identity& identity = object->identity();
    const Rule rule = rule_for(*object);
    const auto [index, is_new] =
        group_index.try_emplace({identity.created, identity.kind, rule}, groups.size());
    if (is_new) groups.push_back({object, rule});
    ++groups[index->second].objects;
    groups[index->second].bytes += identity.bytes;
  }
  // A child holds its parents, so the roots of what is left are the deepest objects.
  std::ranges::stable_sort(groups, std::greater{},
                           [](const LeakGroup& group) { return depth_of(*group.first); });

  for (const LeakGroup& group : groups) {
    std::vector<Evidence> evidence{{"created at", group.first->identity().created}};
    if (const History* history = group.first->history()) history->add_to(evidence);
    raise(group.rule, leak_message(group), evidence, group.objects);
  }
  for (Object* object : Object::all_live()) object->excuse_references();
}

}  // namespace

void report_leaks() {
  report_held_objects([](const Object& /*object*/) { return Rule::leak; });
}

void report_leaked_and_kept_objects() {
  report_held_objects(
      [](const Object& object) { return is_kept(object) ? Rule::kept_at_exit : Rule::leak; });
}

std::uint64_t count_leaked_references() {
  std::uint64_t count = 0;
  for (const Object* object : Object::all_live()) count += object->leaked_references();
  return count;
}

void excuse_all_references() {
  for (auto& list : immortal<SetAsideReferences>()) list.clear();
  for (Object* object : Object::all_live()) object->excuse_references();
}

void set_aside_references() {
  auto& list = immortal<SetAsideReferences>().emplace_back();
  for (Object* object : Object::all_live()) {
    const std::uint32_t references = object->leaked_references();
    if (references != 0) list.emplace_back(object, references);
    object->excuse_references();
  }
}

void restore_references() {
  for (const auto& [object, references] : immortal<SetAsideReferences>().back()) {
    object->withdraw_excuse(references);
  }
  immortal<SetAsideReferences>().pop_back();
}

void begin_lasting_references() {
  auto& before = immortal<LastingBlocks>().emplace_back();
  for (const Object* object : Object::all_live()) {
    if (object->leaked_references() != 0)
      before[object->identity().id] = object->leaked_references();
  }
}

void end_lasting_references() {
  auto& blocks = immortal<LastingBlocks>();
  if (blocks.empty()) return;
  auto before = std::move(blocks.back());
  blocks.pop_back();
  for (Object* object : Object::all_live()) {
    if (object->leaked_references() == 0) continue;
    mark_references_lasting(*object, before[object->identity().id]);
  }
}

void mark_references_lasting(Object& object, std::uint32_t except) {
  auto& set_aside = immortal<SetAsideReferences>();
  const std::uint32_t held = object.leaked_references();
  if (set_aside.empty() || held <= except) return;
  set_aside.front().emplace_back(&object, held - except);
  object.excuse_references();
  object.withdraw_excuse(except);
}

}  // namespace gpumock::core
