#include "core/report/finding_json.hpp"

namespace gpumock::core {

Json stacks_to_json(const std::vector<Stack>& stacks) {
  Json all = Json::array();
  for (const Stack& stack : stacks) {
    Json& entry = all.emplace_back(Json{{"label", stack.label}, {"frames", Json::array()}});
    for (const SharedFrame& frame : stack.frames) {
      entry["frames"].push_back({{"function", frame->function},
                                 {"file", frame->file},
                                 {"line", frame->line},
                                 {"library", frame->library},
                                 {"offset", frame->offset}});
    }
  }
  return all;
}

Json finding_to_json(const Finding& finding) {
  return {{"rule", rule_row(finding.rule).id},
          {"severity", severity_name(finding.severity)},
          {"api", finding.api},
          {"function", finding.function},
          {"message", finding.message},
          {"stacks", stacks_to_json(finding.stacks)},
          {"count", finding.count}};
}

}  // namespace gpumock::core
