#include "core/order/activity.hpp"

#include <fmt/core.h>

#include "core/order/pruning.hpp"
#include "core/report/findings.hpp"

namespace gpumock::core {

std::string Activity::describe() const {
  const std::string what = kernel.empty()
                               ? fmt::format("the {}{}", was_recorded() ? "recorded " : "", action)
                               : fmt::format("kernel \"{}\"", kernel.text());
  return fmt::format("{} on {}", what, queue->identity.describe());
}

void Activity::add_to(std::vector<Evidence>& evidence, const std::string& qualifier) const {
  const std::string subject = qualifier.empty() ? action : qualifier + " " + action;
  if (was_recorded()) evidence.push_back({subject + " recorded at", origin});
  evidence.push_back({subject + " enqueued at", submitted});
}

void Activities::add(const Ref<Activity>& activity) {
  add_and_prune(all_, activity, size_after_pruning_,
                [](const Ref<Activity>& item) -> const Stamp& { return item->stamp; });
}

}  // namespace gpumock::core
