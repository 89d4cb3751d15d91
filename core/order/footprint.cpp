#include "core/order/footprint.hpp"

#include "core/order/access_history.hpp"

namespace gpumock::core {

void TrackedBytes::Deleter::operator()(AccessHistory* history) const { delete history; }

AccessHistory& TrackedBytes::history() {
  if (!history_) history_.reset(new AccessHistory);
  return *history_;
}

}  // namespace gpumock::core
