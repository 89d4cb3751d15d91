// From the application's handles to objects, with a finding for each kind of bad handle.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "core/ledger/object.hpp"
#include "core/report/rule.hpp"
#include "core/support/result.hpp"

namespace gpumock::core {

// What a message calls a value: `buffer`, `event_wait_list[2]`, `argument 0 of kernel "scale"`.
// It is formatted only when there is something to report.
class Role {
 public:
  Role(const char* parameter) : text_(parameter) {}
  Role(const char* list, std::size_t index) : text_(list), index_(index) {}
  static Role kernel_argument(const char* kernel, std::size_t index);

  std::string text() const;

 private:
  const char* text_;
  std::optional<std::size_t> index_;
  bool is_kernel_argument_ = false;
};

// Each fails with `code`.
[[gnu::cold]] Failure reject_use_of(const Object& object, Code code, const Role& role);
Result<Object&> lookup(const void* handle, const Kind& kind, Code code, const Role& role);
// Also fails if the application has no reference left to give up.
Result<Object&> lookup_for_release(const void* handle, const Kind& kind, Code code,
                                   const Role& role);
// For an object that was looked up earlier and remembered, as a kernel remembers its arguments.
inline Result<> require_live(const Object& object, Code code, const Role& role) {
  return object.is_usable() ? Result<>{} : reject_use_of(object, code, role);
}
Result<> require_reference(const Object& object, Code code, const Role& role);
// Reports a use of a dead object that a real driver would accept. `user` ends in a verb: "node 2 of
// the graph uses".
void report_stale_use(const Object& object, std::string_view user, Severity severity,
                      SiteId recorded = no_site);

}  // namespace gpumock::core
