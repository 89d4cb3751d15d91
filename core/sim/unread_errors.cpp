#include "core/sim/unread_errors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/config/options.hpp"
#include "core/ledger/reject.hpp"
#include "core/order/in_use.hpp"
#include "core/order/timeline.hpp"
#include "core/os/thread_serial.hpp"
#include "core/report/current_call.hpp"
#include "core/report/findings.hpp"
#include "core/sim/allocation.hpp"
#include "core/sim/time_queries.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

struct RejectedLaunch {
  Refusal refusal;
  SiteId site = no_site;
  std::uint64_t thread = 0;
  std::uint64_t count = 0;
};

struct RejectedLaunches {
  std::map<std::pair<std::uint64_t, SiteId>, RejectedLaunch> without_code;  // by thread and site
  RejectedLaunch latest_with_code;
};

[[gnu::tls_model("initial-exec")]] thread_local bool next_launch_has_no_code = false;

// Returns false when in doubt.
bool is_never_written(const Place& place) {
  const Object& memory = *place.owner;
  const auto* allocation = dynamic_cast<const Allocation*>(&memory);
  const auto is_memory = [](const Object* parent) { return parent->identity().bytes != 0; };
  const auto is_kernel = [](const Ref<Task>& task) { return !task->activity()->kernel.empty(); };
  const bool has_other_views =
      memory.holds() != 0 || std::ranges::any_of(memory.parents(), is_memory);
  const bool missed_a_kernel =
      !options().runs_device_code || (allocation && allocation->has_unknown_contents);
  return !place.storage->is_touched() && !has_other_views && !missed_a_kernel &&
         unfinished_users_of(memory).empty() &&
         std::ranges::none_of(timeline().unfinished_tasks(), is_kernel);
}

}  // namespace

constinit bool awaits_result_of_rejected_launch = false;

void expect_launch_without_code() { next_launch_has_no_code = true; }

void note_launch_outcome(Code code) {
  const bool has_no_code = std::exchange(next_launch_has_no_code, false);
  awaits_result_of_rejected_launch = false;
  const Refusal* refusal = code != 0 ? current_refusal() : nullptr;
  if (!refusal) return;
  auto& rejected = immortal<RejectedLaunches>();
  const RejectedLaunch launch{*refusal, current_site(), thread_serial()};
  if (has_no_code) {
    ++rejected.without_code.try_emplace({launch.thread, launch.site}, launch).first->second.count;
  } else {
    rejected.latest_with_code = launch;
    awaits_result_of_rejected_launch = true;
  }
}

void note_last_error_read() {
  auto& rejected = immortal<RejectedLaunches>();
  const std::uint64_t thread = thread_serial();
  rejected.without_code.erase(rejected.without_code.lower_bound({thread, no_site}),
                              rejected.without_code.lower_bound({thread + 1, no_site}));
  if (rejected.latest_with_code.thread == thread) awaits_result_of_rejected_launch = false;
}

void report_unread_errors() {
  for (const auto& [key, launch] : immortal<RejectedLaunches>().without_code) {
    raise(launch.refusal.rule,
          "a kernel did not run, and the program never read the error of its <<<>>>: " +
              launch.refusal.message,
          {{"launched at", launch.site}}, launch.count, Severity::error);
  }
  report_unanswered_time_queries();
  forget_unread_errors();
}

void forget_unread_errors() {
  immortal<RejectedLaunches>() = {};
  forget_time_queries();
  next_launch_has_no_code = false;
  awaits_result_of_rejected_launch = false;
}

void check_for_missing_result(const Command& command) {
  const RejectedLaunch& launch = immortal<RejectedLaunches>().latest_with_code;
  const auto* copy = std::get_if<Copy>(&command.action);
  if (!copy || copy->extent.empty() || launch.thread != thread_serial()) return;
  const Place& source = copy->source;
  if (!source.owner || source.is_host_visible() || !copy->destination.is_host_visible() ||
      !is_never_written(source))
    return;
  awaits_result_of_rejected_launch = false;
  raise(launch.refusal.rule,
        fmt::format("a kernel did not run, and the program goes on to fetch {}, which nothing has "
                    "written: {}",
                    source.owner->describe(), launch.refusal.message),
        {{"launched at", launch.site},
         {"fetched at", current_site()},
         {"created at", source.owner->identity().created}},
        1, Severity::error);
}

}  // namespace gpumock::core
