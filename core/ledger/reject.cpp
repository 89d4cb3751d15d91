#include "core/ledger/reject.hpp"

#include "core/ledger/object.hpp"
#include "core/report/current_call.hpp"
#include "core/report/findings.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

struct LastRefusal : Refusal {
  SiteId site = no_site;
};

Failure reject_with(Severity severity, Rule rule, Code code, std::string message,
                    std::initializer_list<const Object*> involved) {
  std::vector<Evidence> evidence{{"called at", current_site()}};
  for (const Object* object : involved) {
    const Identity& identity = object->identity();
    const std::string which = involved.size() > 1 ? fmt::format("#{} ", identity.id) : "";
    evidence.push_back({which + "created at", identity.created});
  }
  if (rule == Rule::invalid_call && code != 0) {
    message += fmt::format(" ({})", current_call()->callee().names->code_name(code));
  }
  immortal<LastRefusal>() = {{rule, message},
                             severity == Severity::warning ? current_site() : no_site};
  raise(rule, std::move(message), evidence, 1, severity);
  return {code};
}

}  // namespace

Failure reject(Rule rule, Code code, std::string message,
               std::initializer_list<const Object*> involved) {
  return reject_with(rule_row(rule).severity, rule, code, std::move(message), involved);
}

Failure reject_as_error(Rule rule, Code code, std::string message,
                        std::initializer_list<const Object*> involved) {
  return reject_with(Severity::error, rule, code, std::move(message), involved);
}

const Refusal* current_refusal() {
  const auto& last = immortal<LastRefusal>();
  return last.site != no_site && last.site == current_site() ? &last : nullptr;
}

Failure unsupported(Code code, std::string_view what) {
  return reject(Rule::unsupported_call, code, fmt::format("gpumock does not model {}", what));
}

}  // namespace gpumock::core
