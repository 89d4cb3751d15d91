#include "core/calls/boundary.hpp"

#include <new>

#include "core/ledger/reject.hpp"

namespace gpumock::core {

Failure report_exception(const EntryPoint& entry, const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error)) return {entry.api->out_of_memory};
  return reject(Rule::invalid_call, entry.api->out_of_memory,
                fmt::format("an exception cannot cross a driver's C interface: {}", error.what()));
}

Code refuse_call(EntryPoint& entry, Code not_supported) {
  Call call(entry, nullptr);
  const Code fault = call.injected_fault();
  call.set_code(fault != 0 ? fault : unsupported(not_supported, "this function").code);
  return call.code();
}

}  // namespace gpumock::core
