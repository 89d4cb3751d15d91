#include "core/report/finding_records.hpp"

#include <set>
#include <tuple>
#include <unordered_map>

#include "core/support/immortal.hpp"
#include "core/support/json.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

struct StoredFrames {
  const Journal* holder = nullptr;
  std::unordered_map<SharedFrame, Journal::Extent> extents;
};

Journal::Extent stored_extent(const SharedFrame& frame) {
  auto& stored = immortal<StoredFrames>();
  if (stored.holder != &journal()) stored = {&journal()};
  Journal::Extent& extent = stored.extents[frame];
  if (extent.size == 0) {
    extent = journal().store(json_text(
        Json::array({frame->function, frame->file, frame->line, frame->library, frame->offset}),
        -1));
  }
  return extent;
}

auto identity_of(const Finding& finding) {
  return std::tie(finding.rule, finding.severity, finding.api, finding.function, finding.message,
                  finding.stacks);
}

}  // namespace

std::string to_journal_text(const Finding& finding) {
  Json stacks = Json::array();
  for (const Stack& stack : finding.stacks) {
    std::vector<std::uint32_t> extents;
    for (const SharedFrame& frame : stack.frames) {
      const auto [offset, size] = stored_extent(frame);
      if (size != 0) extents.insert(extents.end(), {offset, size});
    }
    stacks.push_back(Json::array({stack.label, extents}));
  }
  return json_text(Json::array({rule_row(finding.rule).id, finding.severity == Severity::error,
                                finding.api, finding.function, finding.message, stacks}),
                   -1);
}

Journal::Counter* add_to_own_journal(const Finding& finding) {
  Journal::Counter* count = journal().append(to_journal_text(finding));
  if (count) {
    journal().set_unseen(count, finding.is_unseen);
    *count = finding.count;
  } else if (finding.severity == Severity::error) {
    ++journal().counters().errors_lost;
  }
  return count;
}

const SharedFrame& FindingReader::frame_at(Journal::Extent extent) {
  const std::string_view text = journal_.text_at(extent);
  SharedFrame& frame = frames_[text];
  if (!frame) {
    const Json json = Json::parse(text);
    frame =
        std::make_shared<Frame>(Frame{json.at(0), json.at(1), json.at(2), json.at(3), json.at(4)});
  }
  return frame;
}

std::optional<Finding> FindingReader::read(std::string_view text) try {
  const Json json = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!json.is_array()) return std::nullopt;
  Finding finding{.rule = parse_rule(json.at(0).get<std::string>()),
                  .severity = json.at(1).get<bool>() ? Severity::error : Severity::warning,
                  .api = json.at(2),
                  .function = json.at(3),
                  .message = json.at(4)};
  for (const Json& stack : json.at(5)) {
    const Json& extents = stack.at(1);
    Frames frames(extents.size() / 2);
    for (std::size_t i = 0; i < frames.size(); ++i) {
      frames[i] = frame_at({extents.at(2 * i), extents.at(2 * i + 1)});
    }
    finding.stacks.push_back({stack.at(0), std::move(frames)});
  }
  return finding;
} catch (const Json::exception&) {
  return std::nullopt;
} catch (const InputError&) {
  return std::nullopt;
}

std::vector<Finding> findings_in(const Journal& journal) {
  std::vector<Finding> findings;
  const auto precedes = [&](std::size_t one, std::size_t other) {
    return identity_of(findings[one]) < identity_of(findings[other]);
  };
  std::set<std::size_t, decltype(precedes)> distinct(precedes);
  FindingReader reader(journal);
  for (const Journal::Entry& entry : journal.entries()) {
    std::optional<Finding> finding = reader.read(entry.text);
    if (!finding) continue;
    finding->is_unseen = entry.is_unseen;
    findings.push_back(std::move(*finding));
    const auto [first, is_new] = distinct.insert(findings.size() - 1);
    findings[*first].count += entry.count;
    findings[*first].is_unseen = findings[*first].is_unseen && entry.is_unseen;
    if (!is_new) findings.pop_back();
  }
  return findings;
}

}  // namespace gpumock::core
