#include "core/ledger/reject.hpp"

#include "core/ledger/object.hpp"
#include "core/report/current_call.hpp"
#include "core/report/findings.hpp"

namespace gpumock::core {

Failure reject(Rule rule, Code code, std::string message,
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
  raise(rule, std::move(message), evidence);
  return {code};
}

Failure unsupported(Code code, std::string_view what) {
  return reject(Rule::unsupported_call, code, fmt::format("gpumock does not model {}", what));
}

}  // namespace gpumock::core
