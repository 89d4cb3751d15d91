#include "core/report/findings.hpp"

#include "core/os/crash_output.hpp"
#include "core/os/lock.hpp"
#include "core/sim/host_pages.hpp"
#include "harness/control/control.hpp"

using namespace gpumock;

void gpumock_visit_findings(void (*visit)(const gpumock_finding*, void*), void* user_data) {
  if (!visit) return;
  // A thread that asks has stopped polling, if it ever was.
  core::with_lock([] { core::host_pages().report_doubtful_reads(gettid()); });
  for (const core::Finding& finding : core::with_lock(core::hand_over_findings)) {
    std::vector<std::vector<gpumock_frame>> frames;
    std::vector<gpumock_stack> stacks;
    for (const core::Stack& stack : finding.stacks) {
      auto& own = frames.emplace_back();
      for (const core::SharedFrame& frame : stack.frames) {
        own.push_back(
            {frame->function.c_str(), frame->file.c_str(), frame->library.c_str(), frame->line});
      }
      stacks.push_back({stack.label.c_str(), own.data(), own.size()});
    }
    const std::string rule(core::rule_row(finding.rule).id);
    const std::string report = core::to_text(finding);
    const gpumock_finding view{finding.id,
                               rule.c_str(),
                               core::severity_name(finding.severity),
                               finding.api.c_str(),
                               finding.function.c_str(),
                               finding.message.c_str(),
                               report.c_str(),
                               finding.count,
                               stacks.data(),
                               stacks.size()};
    visit(&view, user_data);
  }
}

void gpumock_dismiss_finding(uint64_t id) {
  const core::MachineLock lock;
  core::dismiss_finding(id);
}

void gpumock_set_crash_output(int descriptor) { core::set_crash_output(descriptor); }

gpumock_status gpumock_check_rule(const char* rule) {
  return control::status_of([&] { core::parse_rule(control::required(rule, "rule")); });
}
