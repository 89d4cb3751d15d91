#include "core/ledger/identity.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <unordered_map>

#include "core/report/findings.hpp"
#include "core/support/immortal.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

constexpr std::size_t max_sites_in_history = 16;

struct NameTable {
  std::deque<std::string> texts{""};
  std::unordered_map<std::string_view, std::uint32_t> indices{{"", 0}};
};

}  // namespace

Name::Name(std::string_view text) {
  auto& table = immortal<NameTable>();
  if (const auto known = table.indices.find(text); known != table.indices.end()) {
    index_ = known->second;
    return;
  }
  index_ = static_cast<std::uint32_t>(table.texts.size());
  table.indices.emplace(table.texts.emplace_back(text), index_);
}

const std::string& Name::text() const { return immortal<NameTable>().texts[index_]; }

std::string Identity::describe() const {
  std::string text = fmt::format("{} #{}", kind->name, id);
  if (!label.empty()) text += fmt::format(" \"{}\"", label.text());
  if (!name.empty()) text += fmt::format(" ({})", name.text());
  if (bytes != 0) text += fmt::format(" ({})", counted(bytes, "byte"));
  return text;
}

History::Tally& History::tally_for(SiteId site) {
  const auto found = std::ranges::find(tallies_, site, &Tally::site);
  if (found != tallies_.end()) return *found;
  if (tallies_.size() == max_sites_in_history) return overflow_;
  return tallies_.emplace_back(Tally{site});
}

std::vector<SiteId> History::sites_with(std::uint64_t Tally::*count) const {
  std::vector<SiteId> sites;
  for (const Tally& tally : tallies_) {
    if (tally.*count != 0) sites.push_back(tally.site);
  }
  return sites;
}

void History::add_to(std::vector<Evidence>& evidence) const {
  for (const Tally& tally : tallies_) {
    const std::uint64_t times = tally.retains + tally.releases;
    evidence.push_back({fmt::format("{}{} at", tally.retains != 0 ? "retained" : "released",
                                    times > 1 ? fmt::format(" {} times", times) : ""),
                        tally.site});
  }
}

}  // namespace gpumock::core
