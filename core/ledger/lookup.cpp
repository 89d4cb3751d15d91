#include "core/ledger/lookup.hpp"

#include "core/ledger/handles.hpp"
#include "core/ledger/reject.hpp"
#include "core/report/current_call.hpp"
#include "core/report/findings.hpp"

namespace gpumock::core {
namespace {

void add_story(const Identity& identity, const History* history, std::vector<Evidence>& evidence) {
  evidence.push_back({fmt::format("{} at", identity.kind->ended), identity.released});
  if (history) history->add_to(evidence);
  evidence.push_back({"created at", identity.created});
}

[[gnu::cold]] Failure reject_released(Rule rule, const Identity& identity, const History* history,
                                      Code code, const Role& role) {
  const bool again = rule == Rule::double_release;
  const std::string ended = identity.kind->ended;
  std::vector<Evidence> evidence{{again ? ended + " again at" : "used at", current_site()}};
  add_story(identity, history, evidence);
  raise(rule,
        fmt::format("{} is {}, which was {}{}", role.text(), identity.describe(),
                    again ? "already " : "", ended),
        evidence);
  return {code};
}

[[gnu::cold]] Failure reject_handle(const void* handle, const Kind& kind, Code code,
                                    const Role& role, Rule rule_if_dead) {
  REQUIRE(handle, code, "{} is null", role.text());
  const HandleSlot* slot = find_handle(handle);
  if (!slot) {
    return reject(Rule::invalid_handle, code,
                  fmt::format("{} is {}, which was never a {} of this driver", role.text(), handle,
                              kind.name));
  }
  const Identity& identity = slot->identity();
  if (identity.kind == &kind) {
    return reject_released(rule_if_dead, identity, slot->last_history.get(), code, role);
  }
  raise(Rule::invalid_handle,
        fmt::format("{} is {}, not a {}", role.text(), identity.describe(), kind.name),
        {{"used at", current_site()}, {"created at", identity.created}});
  return {code};
}

Object* find_live(const void* handle, const Kind& kind) {
  const HandleSlot* slot = find_handle(handle);
  return slot && slot->object && slot->object->identity().kind == &kind ? slot->object : nullptr;
}

}  // namespace

Role Role::kernel_argument(const char* kernel, std::size_t index) {
  Role role(kernel, index);
  role.is_kernel_argument_ = true;
  return role;
}

std::string Role::text() const {
  if (!index_) return text_;
  if (is_kernel_argument_) return fmt::format("argument {} of kernel \"{}\"", *index_, text_);
  return fmt::format("{}[{}]", text_, *index_);
}

Result<Object&> lookup(const void* handle, const Kind& kind, Code code, const Role& role) {
  if (Object* object = find_live(handle, kind)) return *object;
  return reject_handle(handle, kind, code, role, Rule::use_after_release);
}

Result<Object&> lookup_for_release(const void* handle, const Kind& kind, Code code,
                                   const Role& role) {
  Object* object = find_live(handle, kind);
  if (!object) return reject_handle(handle, kind, code, role, Rule::double_release);
  TRY(require_reference(*object, code, role));
  return *object;
}

Failure reject_use_of(const Object& object, Code code, const Role& role) {
  return reject_released(Rule::use_after_release, object.identity(), object.history(), code, role);
}

void report_stale_use(const Object& object, std::string_view user, Severity severity,
                      SiteId recorded) {
  std::vector<Evidence> evidence{{"used at", current_site()}, {"recorded at", recorded}};
  add_story(object.identity(), object.history(), evidence);
  raise(Rule::use_after_release,
        fmt::format("{} {}, which was {}", user, object.describe(), object.identity().kind->ended),
        evidence, 1, severity);
}

Result<> require_reference(const Object& object, Code code, const Role& role) {
  if (object.references() > 0) return {};
  return reject_released(Rule::double_release, object.identity(), object.history(), code, role);
}

}  // namespace gpumock::core
