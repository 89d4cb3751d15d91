#include "engine/run/touched.hpp"

namespace gpumock::engine {
namespace {

// More runs than this go to the race check as one set.
constexpr std::size_t max_listed_runs = 16;
constexpr core::AccessKind access_kinds[] = {core::AccessKind::read, core::AccessKind::atomic,
                                             core::AccessKind::write};

core::Access access_to(const core::Object* owner, core::Storage* storage, core::AccessKind kind,
                       core::ByteRange range) {
  return {owner, storage, range.begin, {{range.end - range.begin}}, kind};
}

void add_to_footprint(core::Footprint& footprint, Touched::Entry& entry, core::AccessKind kind) {
  core::ByteSet& bytes = entry.bytes[static_cast<int>(kind)];
  const std::size_t before = footprint.size();
  for (auto run = bytes.first_run_in({0, SIZE_MAX}); run;
       run = bytes.first_run_in({run->end, SIZE_MAX})) {
    if (footprint.size() - before == max_listed_runs) {
      footprint.resize(before);
      return footprint.push_back({.owner = entry.owner,
                                  .bytes = entry.storage,
                                  .kind = kind,
                                  .scattered = std::make_shared<core::ByteSet>(std::move(bytes))});
    }
    footprint.push_back(access_to(entry.owner, entry.storage, kind, *run));
  }
}

}  // namespace

Touched::Entry& Touched::entry_for(const core::Object* owner, core::Storage* storage) {
  const auto found = std::ranges::find(entries_, storage, &Entry::storage);
  return found != entries_.end() ? *found : entries_.emplace_back(Entry{owner, storage});
}

void Touched::take_from(const Worker& worker) {
  for (const auto& track : worker.memory.tracks()) {
    for (std::size_t kind = 0; kind < std::size(access_kinds); ++kind) {
      if (!track->marks[kind].empty())
        entry_for(track->owner, track->storage).bytes[kind].add(track->marks[kind].take());
    }
  }
}

void Touched::take_from(Touched& other) {
  for (Entry& entry : std::exchange(other.entries_, {})) {
    Entry& own = entry_for(entry.owner, entry.storage);
    for (std::size_t kind = 0; kind < std::size(access_kinds); ++kind)
      own.bytes[kind].add(std::move(entry.bytes[kind]));
  }
}

bool Touched::is_in_conflict_with(const Touched& other) const {
  for (const Entry& entry : entries_) {
    const auto twin = std::ranges::find(other.entries_, entry.storage, &Entry::storage);
    if (twin == other.entries_.end()) continue;
    for (const core::AccessKind own : access_kinds) {
      for (const core::AccessKind its : access_kinds) {
        if ((own != its || own == core::AccessKind::write) &&
            entry.bytes[static_cast<int>(own)].first_run_shared_with(
                twin->bytes[static_cast<int>(its)]))
          return true;
      }
    }
  }
  return false;
}

core::Footprint Touched::into_footprint(const Worker& worker) {
  core::Footprint footprint;
  for (const auto& track : worker.memory.tracks()) {
    for (const core::AccessKind kind : access_kinds) {
      Marks& marks = track->marks[static_cast<int>(kind)];
      if (const auto range = marks.empty() ? std::nullopt : marks.take_range())
        footprint.push_back(access_to(track->owner, track->storage, kind, *range));
    }
  }
  take_from(worker);
  for (Entry& entry : entries_) {
    for (const core::AccessKind kind : access_kinds) add_to_footprint(footprint, entry, kind);
  }
  return footprint;
}

}  // namespace gpumock::engine
