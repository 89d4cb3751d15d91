#include "engine/run/garbage_run.hpp"

#include <cstring>

#include "core/os/lock.hpp"
#include "engine/run/overlay.hpp"

namespace gpumock::engine {
namespace {

// Garbage may make a loop far longer. These are in ticks, of some thousand iterations each.
constexpr std::uint64_t most_slowdown = 64;
constexpr std::uint64_t spare_ticks = 1024;
constexpr std::size_t spare_turns = 64;
// With more, the first is blamed for all that the others do.
constexpr std::size_t most_blamed_sources = 8;

struct Difference {
  Track* track;
  std::size_t offset;
  std::vector<std::byte> bits;
};

using Differences = std::vector<Difference>;
// First all of them, and then those that each source makes alone. The last blame counts.
using Blamed = std::vector<std::pair<Differences, UndefinedSource*>>;

class GarbageRuns {
 public:
  GarbageRuns(Worker& worker, Setting& setting) : worker_(worker), setting_(setting) {}

  Blamed find_derived_bytes() {
    using enum core::Garbage;
    for (const core::Garbage kind : {large, greatest, ones}) {
      if (std::optional<Differences> all = run(kind, nullptr); !all || !all->empty())
        return blame(kind, std::move(all));
    }
    return {};
  }

 private:
  Blamed blame(core::Garbage kind, std::optional<Differences> all) {
    // The kernel may depend on where its memory lies, or on what the host does meanwhile.
    if (const auto plain = run(std::nullopt, nullptr); !plain || !plain->empty()) return {};
    std::vector<UndefinedSource*> suspects;
    for (UndefinedSource& source : worker_.shadows.sources) {
      if (source.is_read_in_stretch) suspects.push_back(&source);
    }
    Blamed found;
    found.emplace_back(all ? std::move(*all) : all_that_was_written(), suspects.front());
    if (suspects.size() == 1 || suspects.size() > most_blamed_sources) return found;
    for (; !suspects.empty(); suspects.pop_back()) {
      std::optional<Differences> own = run(kind, suspects.back());
      found.emplace_back(own ? std::move(*own) : all_that_was_written(), suspects.back());
    }
    return found;
  }

  // Nothing if the kernel fails, or does not end. `only` is null for garbage in all memory.
  std::optional<Differences> run(std::optional<core::Garbage> kind, const UndefinedSource* only) {
    Overlay overlay;
    for (const auto& track : worker_.memory.tracks())
      overlay.add(*track, !only || only->track == track.get() ? kind : std::nullopt);
    if (kind) {
      overlay.local_range = only ? only->in_local_memory : core::ByteRange{0, setting_.local_bytes};
      overlay.local_garbage = *kind;
    }
    const Worker::Lease twin = Worker::hire_for_garbage(setting_, overlay);
    twin->most_ticks = most_slowdown * worker_.ticks + spare_ticks;
    return follow_steps(*twin) ? std::optional(compare(*twin, overlay)) : std::nullopt;
  }

  // Groups take their turns as they did, so that their atomics come in the same order.
  bool follow_steps(Worker& twin) const {
    const auto goes_on = [&] { return twin.ending == Worker::Ending::none; };
    const auto take_turns = [&](std::size_t turns) {
      for (; turns > 0 && goes_on() && !twin.parked.empty(); --turns) twin.resume_parked();
    };
    for (const auto& [code, first, count] : worker_.steps) {
      for (std::size_t done = 0; code && done < count && goes_on();)
        done += twin.run_units(first + done, count - done, *code);
      if (!code) take_turns(count);
    }
    take_turns(spare_turns);
    return goes_on() && twin.parked.empty();
  }

  Differences compare(const Worker& twin, Overlay& overlay) const {
    Differences found;
    for (const auto& track : worker_.memory.tracks()) {
      Overlay::Pages& pages = *overlay.pages_of(*track->storage);
      const core::ByteSet written = written_by_either(*track, twin);
      for (auto run = written.first_run_in({0, SIZE_MAX}); run;
           run = written.first_run_in({run->end, SIZE_MAX})) {
        pages.fill(*run);
        add_differences(found, *track, *run, pages.bytes());
      }
    }
    return found;
  }

  static core::ByteSet written_by_either(const Track& track, const Worker& twin) {
    Marks marks;
    marks.cover(track.log.ranges().empty() ? 0 : track.storage->size());
    for (const core::ByteRange& range : track.log.ranges()) marks.add(range);
    core::ByteSet written = marks.take();
    for (const auto& copy : twin.memory.tracks()) {
      for (const core::AccessKind kind : {core::AccessKind::atomic, core::AccessKind::write}) {
        if (copy->storage == track.storage) written.add(copy->marks[static_cast<int>(kind)].take());
      }
    }
    return written;
  }

  static void add_differences(Differences& found, Track& track, core::ByteRange range,
                              const std::byte* copy) {
    const std::byte* bytes = track.storage->bytes();
    if (std::memcmp(bytes + range.begin, copy + range.begin, range.end - range.begin) == 0) return;
    for (std::size_t at = range.begin; at < range.end; ++at) {
      if (bytes[at] == copy[at]) continue;
      if (found.empty() || found.back().track != &track ||
          found.back().offset + found.back().bits.size() != at)
        found.push_back({&track, at});
      found.back().bits.push_back(bytes[at] ^ copy[at]);
    }
  }

  Differences all_that_was_written() const {
    Differences all;
    for (const auto& track : worker_.memory.tracks()) {
      for (const auto& [begin, end] : track->log.ranges())
        all.push_back({track.get(), begin, std::vector(end - begin, std::byte{1})});
    }
    return all;
  }

  Worker& worker_;
  Setting& setting_;
};

// It needs the machine's lock, and the storages as they were before the stretch.
void find_origin(UndefinedSource& source, const Setting& setting) {
  if (!source.origin && source.track && source.track->storage->has_undefined())
    source.origin = source.track->storage->undefined().origin_of(source.offset);
  if (source.origin) return;
  const core::Launch& launch = setting.launch;
  core::RunResult::Mishap read = describe(source.first_read, launch, setting.grid != nullptr);
  source.origin = std::make_shared<core::UnwrittenRead>(core::UnwrittenRead{
      std::move(read.message), std::move(read.before_launch.front()),
      launch.running_task ? launch.running_task->activity()->origin : core::no_site,
      source.first_read.owner ? source.first_read.owner->identity().created : core::no_site,
      source.was_zero});
}

// A later blame changes only the origin, and not what the bytes would be with all the garbage.
void record(const Blamed& found) {
  for (const auto& [track, offset, bits] : found.front().first)
    track->shadow.set_undefined({offset, offset + bits.size()});
  const core::MachineLock lock;
  for (const auto& [track, offset, bits] : found.front().first)
    track->storage->undefined().derive(offset, bits, found.front().second->origin);
  for (const auto& [differences, source] : std::span(found).subspan(1)) {
    for (const auto& [track, offset, bits] : differences) {
      if (track->storage->has_undefined())
        track->storage->undefined().blame({offset, offset + bits.size()}, source->origin);
    }
  }
}

}  // namespace

void end_stretch(Worker& worker, Setting& setting) {
  Blamed found;
  if (worker.ending == Worker::Ending::none && worker.shadows.can_take_back &&
      std::ranges::any_of(worker.shadows.sources, &UndefinedSource::is_read_in_stretch)) {
    try {
      found = GarbageRuns(worker, setting).find_derived_bytes();
    } catch (const std::bad_alloc&) {
      // The host cannot hold a copy, so the stretch goes unchecked.
      found.clear();
    }
  }
  worker.steps.clear();
  worker.ticks = 0;
  if (found.empty()) return worker.shadows.end_stretch();
  core::with_lock([&] {
    for (const auto& [differences, source] : found) find_origin(*source, setting);
  });
  worker.shadows.end_stretch();
  record(found);
}

}  // namespace gpumock::engine
