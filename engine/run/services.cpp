// The part of a worker that generated code calls.
#include <cstdio>
#include <cstring>

#include "engine/run/images.hpp"
#include "engine/run/printf.hpp"
#include "engine/run/worker.hpp"

namespace gpumock::engine {
namespace {

// A device faults only on a page that is not mapped, and runs on after a shorter overrun.
constexpr std::uint64_t farthest_survived_overrun = std::uint64_t{1} << 20;
constexpr std::uint64_t shared_memory_step = 128;

template <typename T>
T from_number(std::uint64_t number) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<T>(number);
  } else {
    return static_cast<T>(number);
  }
}

template <typename>
using Number = std::uint64_t;

template <auto method>
struct AsService;

template <typename R, typename... Parameters, R (Worker::*method)(Parameters...)>
struct AsService<method> {
  // No exception can pass through generated code.
  [[gnu::flatten]] static R call(abi::State* state, Number<Parameters>... numbers) {
    Worker& worker = *static_cast<Worker*>(state);
    try {
      return (worker.*method)(from_number<Parameters>(numbers)...);
    } catch (const std::bad_alloc&) {
      worker.ending = Worker::Ending::no_memory;
    }
    worker.end(worker.ending);
  }
};

template <auto method>
void* service() {
  return reinterpret_cast<void*>(&AsService<method>::call);
}

}  // namespace

Worker::Worker()
    : abi::State{.services = {service<&Worker::access>(), service<&Worker::find>(),
                              service<&Worker::note_runs>(), service<&Worker::watch>(),
                              service<&Worker::publish>(), service<&Worker::tick>(),
                              service<&Worker::stop>(), service<&Worker::use_image>(),
                              service<&Worker::print>(), service<&Worker::print_packed>(),
                              service<&Worker::fail_assertion>(), service<&Worker::allocate>(),
                              service<&Worker::release>(), service<&Worker::round>(),
                              service<&Worker::call_runtime>(), service<&Worker::set_condition>(),
                              service<&Worker::use_texture>()}} {}

const abi::Region& Worker::region_at(std::uint64_t address) {
  const std::uint64_t in_window = address - abi::shared_window;
  if (!setting_->grid || in_window > UINT32_MAX) return memory.find(address);
  const std::size_t tag = in_window >> abi::shared_rank_shift;
  const Group* owner = tag == 0 ? running_ : peer(tag - 1);
  return owner ? memory.find_shared(address, owner->local_memory()) : memory.nowhere();
}

void Worker::prepare_pages(const Track& track, core::AccessKind kind, core::ByteRange range) {
  if (track.overlay) track.overlay->fill(range);
  if (track.undo && kind != core::AccessKind::read && !track.undo->save(range))
    end(Ending::wave_called_off);
}

void Worker::touch(const abi::Region& region, std::uint32_t site, core::AccessKind kind,
                   std::size_t item, std::uint64_t address, std::size_t bytes) {
  Track* track = details_of(region).track;
  if (track) {
    const std::size_t offset = address - region.origin;
    std::uint64_t* words =
        track->marks[static_cast<int>(kind)].directory()[offset / Marks::page_bytes];
    if (words && offset % 64 + bytes <= 64) {
      words[offset % Marks::page_bytes / 64] |= UINT64_MAX >> (64 - bytes) << offset % 64;
    } else {
      mark_slowly(*track, kind, {offset, offset + bytes});
    }
  }
  if (region.is_watched || plan().has_fine_order) watch(&region, site, item, address, bytes);
}

[[gnu::noinline]] void Worker::mark_slowly(Track& track, core::AccessKind kind,
                                           core::ByteRange range) {
  prepare_pages(track, kind, range);
  track.marks[static_cast<int>(kind)].set(range);
}

[[gnu::noinline]] std::byte* Worker::refuse_access(const Site& site, std::size_t item,
                                                   std::uint64_t address, std::size_t bytes,
                                                   const abi::Region& region) {
  const RegionDetails& details = details_of(region);
  const bool is_near = core::fits_within(address - region.begin + farthest_survived_overrun, bytes,
                                         region.size + 2 * farthest_survived_overrun) &&
                       bytes <= farthest_survived_overrun;
  using enum Fault::Kind;
  const Fault::Kind kind = region.begin == 0                  ? no_memory
                           : details.obstacle_to(site.access) ? obstacle
                           : details.is_released              ? after_release
                           : details.is_foreign               ? foreign_memory
                           : holds(region, address, bytes)    ? misaligned
                                                              : out_of_bounds;
  note(fault_in(region, kind, site.access, address, bytes), site.location, item);
  // A GPU gives a block its shared memory in such steps, and faults past the last.
  const bool is_past_shared =
      setting_->grid && !details.owner &&
      (site.space == Space::local || address >> 32 == abi::shared_window >> 32) &&
      address > region.begin &&
      address - region.begin >= core::round_up(local_bytes, shared_memory_step);
  const bool is_fatal = kind == no_memory || kind == foreign_memory || kind == obstacle ||
                        kind == misaligned || !is_near || is_past_shared;
  // What garbage leads to may yet be discarded.
  if (role_ == Role::garbage ? bytes > farthest_survived_overrun : is_fatal) end(Ending::fault);
  auto& decoys = decoys_[site.access == core::AccessKind::read ? 0 : 1];
  if (decoys.empty() || decoys.back().size() < bytes) decoys.emplace_back(2 * bytes);
  if (site.access == core::AccessKind::atomic) std::memset(decoys.back().data(), 0, bytes);
  return decoys.back().data();
}

std::byte* Worker::access(std::uint32_t number, std::size_t item, std::uint64_t address,
                          std::size_t bytes, std::uint32_t object, std::uint64_t base) {
  const Site& site = plan().sites[number];
  auto* const as_given = reinterpret_cast<std::byte*>(address);
  const bool is_aligned = (address & (site.alignment - 1)) == 0;
  if (bytes == 0) return as_given;
  // It is given the size in place of an object.
  if (site.space == Space::private_variable) {
    if (is_aligned && core::fits_within(address - base, bytes, object)) return as_given;
    const RegionDetails details{.name = &site.variable, .role = "private variable"};
    return refuse_access(site, item, address, bytes,
                         {.begin = base, .size = object, .details = &details});
  }
  const abi::Region* region = site.space == Space::unknown ? recent[number] : &regions[object];
  if (!holds(*region, address, bytes) &&
      (site.space == Space::unknown || region->begin == 0 || details_of(*region).range)) {
    region = &region_at(address);
    const RegionDetails& details = details_of(*region);
    if (details.is_barred() || details.obstacle_to(site.access))
      return refuse_access(site, item, address, bytes, *region);
    // An access across two mappings is made where the range shows them side by side.
    if (details.range && is_aligned && role_ != Role::garbage && holds(*region, address, 1) &&
        !holds(*region, address, bytes) &&
        core::fits_within(address - details.range->start(), bytes, details.range->size())) {
      const std::size_t head = region->begin + region->size - address;
      if (const abi::Region& next = region_at(address + head);
          holds(next, address + head, bytes - head) && !details_of(next).is_barred() &&
          !details_of(next).obstacle_to(site.access) && details_of(next).track != nullptr) {
        touch(*region, number, site.access, item, address, head);
        touch(next, number, site.access, item, address + head, bytes - head);
        return core::bytes_behind_device_address(address);
      }
    }
    // Generated code takes it that an aligned access has its bits in one word.
    if (site.space == Space::unknown && region->origin % 16 == 0) recent[number] = region;
  }
  if (!is_aligned || !holds(*region, address, bytes))
    return refuse_access(site, item, address, bytes, *region);
  if (site.space != Space::constant) touch(*region, number, site.access, item, address, bytes);
  return as_given + region->to_host;
}

const abi::Region* Worker::find(std::uint32_t site, std::uint64_t address) {
  if (address == 0 || holds(*recent[site], address, 1)) return recent[site];
  const abi::Region& region = region_at(address);
  if (details_of(region).is_barred() || details_of(region).obstacle_to(plan().sites[site].access) ||
      region.origin % 16 != 0)
    return &memory.nowhere();
  return recent[site] = &region;
}

bool Worker::note_runs(std::size_t count, std::size_t iterations, std::size_t first_item,
                       std::size_t item_step) {
  const std::span runs(reinterpret_cast<const abi::Run*>(scratch), count);
  if (shadows.is_on() && !shadows.take_runs(runs, iterations, first_item, item_step)) return false;
  for (const abi::Run& run : runs) {
    if (run.bytes != 0 && run.bytes != abi::unplanned_bytes) mark_run(run, iterations);
  }
  return true;
}

void Worker::mark_run(const abi::Run& run, std::size_t count) {
  const auto& [region, first, step, bytes, site] = run;
  Track* track = details_of(*region).track;
  if (!track) return;
  const core::AccessKind kind = plan().sites[site].access;
  const std::size_t pitch = std::abs(step);
  const std::size_t extent = pitch * (count - 1);
  const std::size_t begin = first - region->origin - (step < 0 ? extent : 0);
  Marks& marks = track->marks[static_cast<int>(kind)];
  if (pitch <= Marks::page_bytes) {
    prepare_pages(*track, kind, {begin, begin + extent + bytes});
  } else if (track->undo || track->overlay) {
    for (std::size_t at = begin; at <= begin + extent; at += pitch)
      prepare_pages(*track, kind, {at, at + bytes});
  }
  if (pitch <= bytes || count == 1) return marks.add({begin, begin + extent + bytes});
  marks.add_rows({begin, begin + bytes}, pitch, count);
}

void Worker::stop(std::uint32_t number, std::size_t item) {
  const Site& site = plan().sites[number];
  note({site.kind == Site::Kind::trap               ? Fault::Kind::trap
        : site.kind == Site::Kind::failed_assertion ? Fault::Kind::failed_assertion
        : site.kind == Site::Kind::stack_overflow   ? Fault::Kind::stack_overflow
                                                    : Fault::Kind::endless_loop},
       site.location, item);
  end(Ending::fault);
}

[[gnu::noinline]] void Worker::refuse_image(const Site& site, std::size_t item,
                                            std::size_t argument) {
  // SPIR-V can make an image of any number.
  if (argument >= images_.size() || !images_[argument]) {
    note({Fault::Kind::trap}, site.location, item);
    end(Ending::fault);
  }
  const RegionDetails& details = details_of(regions[argument + 1]);
  const core::ImageLayout& layout = images_[argument]->layout();
  note({.kind = Fault::Kind::outside_image,
        .access =
            site.kind == Site::Kind::image_write ? core::AccessKind::write : core::AccessKind::read,
        .owner = details.owner,
        .name = details.name,
        .role = details.role,
        .dimensions = layout.dimensions + (layout.is_array ? 1U : 0U),
        .coordinates = images_[argument]->missed_element(),
        .bounds = layout.bounds},
       site.location, item);
}

void Worker::use_image(std::uint32_t number, std::size_t item, std::size_t argument,
                       std::uint32_t sampler) {
  const Site& site = plan().sites[number];
  if (argument >= images_.size() || !images_[argument] ||
      !images_[argument]->perform(site.kind, number, item, sampler,
                                  *reinterpret_cast<abi::ImageOperands*>(scratch)))
    refuse_image(site, item, argument);
}

std::string_view Worker::read_text(std::uint32_t site, std::size_t item, std::uint64_t address,
                                   std::size_t most) {
  const abi::Region& region = region_at(address);
  if (details_of(region).is_barred() || !holds(region, address, 1)) {
    refuse_access(plan().sites[site], item, address, 1, region);
    return {};
  }
  const auto* text = reinterpret_cast<const char*>(address + region.to_host);
  const std::size_t room = region.begin + region.size - address;
  const std::size_t length = strnlen(text, std::min(room, most));
  if (length == room && length < most)
    refuse_access(plan().sites[site], item, address + length, 1, region);
  return {text, length};
}

int Worker::print(std::uint32_t site, std::size_t item, std::uint64_t format, std::size_t count) {
  if (role_ == Role::garbage) return 0;
  std::span given(reinterpret_cast<const abi::PrintArgument*>(scratch), count);
  const auto next = [&](unsigned /*bytes*/) {
    return given.empty() ? nullptr : std::exchange(given, given.subspan(1)).data();
  };
  const auto read = [&](std::uint64_t address, std::size_t most) {
    return read_text(site, item, address, most);
  };
  const std::size_t before = output.size();
  const bool is_printed =
      append_formatted(output, read(format, SIZE_MAX), std::cref(next), std::cref(read));
  // HIP's gives what C's does.
  const int result = setting_->grid ? static_cast<int>(output.size() - before) : 0;
  if (output.size() > largest_unflushed_output) flush_output(output);
  return is_printed ? result : -1;
}

void flush_output(std::string& output) {
  if (output.empty()) return;
  std::fwrite(output.data(), 1, output.size(), stdout);
  std::fflush(stdout);
  output.clear();
}

}  // namespace gpumock::engine
