#include "access.hpp"

namespace gpumock::rt {

void detail::native_command::run(const native_site& site, keep_alive& kept) const {
  body(access::make_handle(site, kept));
}

detail::native_handle interop_handle::graph(backend expected) const {
  detail::require_backend(site_.owner, expected);
  if (has_graph()) return site_.graph;
  throw exception(errc::invalid, "there is no native graph: the command goes to a queue");
}

void interop_handle::keep(const buffer& memory) const {
  const detail::command_target target{site_.owner, site_.target, "native command"};
  target.require_own(detail::info(memory).owner, "the buffer");
  kept_.push_back(detail::access::pointer(memory));
}

}  // namespace gpumock::rt
