// Findings as the journal holds them. A process stores each frame once, and its findings refer to
// that, so a finding takes little more room than its message.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/report/finding.hpp"
#include "core/report/journal.hpp"

namespace gpumock::core {

// For this process's journal, which is given the frames that it lacks. The count is left out.
std::string to_journal_text(const Finding& finding);
// Returns its count there; null if there is no room.
Journal::Counter* add_to_own_journal(const Finding& finding);

// It needs no lock. Equal frames become one, whichever processes stored them.
class FindingReader {
 public:
  explicit FindingReader(const Journal& journal) : journal_(journal) {}

  // The program shares the journal's memory, so a wild write may have left text that is no finding.
  std::optional<Finding> read(std::string_view text);

 private:
  const SharedFrame& frame_at(Journal::Extent extent);

  const Journal& journal_;
  std::map<std::string_view, SharedFrame> frames_;
};

// Equal findings of several processes become one. It needs no lock.
std::vector<Finding> findings_in(const Journal& journal);

}  // namespace gpumock::core
