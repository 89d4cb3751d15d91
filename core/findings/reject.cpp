#include "core/findings/reject.hpp"

#include "core/calls/call.hpp"
#include "core/findings/findings.hpp"
#include "core/objects/object.hpp"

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
    message += fmt::format(" ({})", Call::current()->entry().api->code_name(code));
  }
  raise(rule, std::move(message), evidence);
  return {code};
}

Failure unsupported(Code code, std::string_view what) {
  return reject(Rule::unsupported_call, code, fmt::format("gpumock does not model {}", what));
}

}  // namespace gpumock::core
