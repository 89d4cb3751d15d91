#include "core/sim/mapped_commands.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/order/in_use.hpp"
#include "core/report/current_call.hpp"
#include "core/sim/definedness.hpp"
#include "core/sim/execute.hpp"
#include "core/sim/launches.hpp"
#include "core/sim/virtual_memory.hpp"

namespace gpumock::core {
namespace {

AddressMap* map_under(const Place& place) { return address_map_of(place.owner.get()); }

bool bind_transferred(Command& command, const Place& place, const Extent& extent, bool writes) {
  const AddressMap* map = map_under(place);
  if (!map || extent.empty()) return true;
  if (const auto barred = map->find_barred(place.offset, place.shape(extent), writes)) {
    const Identity& holder = barred->holder.identity();
    const bool is_recorded = command.origin != no_site && command.origin != current_site();
    raise(barred->obstacle.rule,
          fmt::format("the {} {} {}", action_name(command), writes ? "writes" : "reads",
                      barred->describe()),
          {{"enqueued at", current_site()},
           {"recorded at", is_recorded ? command.origin : no_site},
           {fmt::format("{} at", holder.kind->ended), holder.released},
           {"created at", holder.created}});
    return false;
  }
  const std::size_t end = place.offset + place.span_of(extent);
  for (const Ref<Mapping>& mapping : map->mappings_in({place.offset, end}))
    command.also_uses.emplace_back(mapping.get());
  return true;
}

// A kernel's own accesses are checked against the mappings as it runs.
void bind_argument(Command& command, Argument& argument) {
  const AddressMap* map = map_under(argument.memory);
  if (!map) return;
  const std::size_t offset = argument.memory.offset;
  if (Mapping* mapping = map->mapping_at(offset)) command.also_uses.emplace_back(mapping);
  argument.memory_size = std::min(argument.memory_size, map->end_of_mapped(offset) - offset);
}

// Up to the end of its piece. Its owner is null where nothing is mapped.
Place physical_part(const Place& place, std::size_t& size) {
  const AddressMap* map = map_under(place);
  if (!map) return place;
  const AddressMap::Piece& piece = map->piece_at(place.offset);
  size = std::min(size, piece.bytes.end - place.offset);
  return piece.is_mapped() ? piece.mapping->physical_place(place.offset) : Place{};
}

void follow_copy_in_parts(const Copy& copy, RunResult& result) {
  const Extent& extent = copy.extent;
  for (std::size_t row = 0; row < extent.rows() && extent.width > 0; ++row) {
    const Place to = copy.destination.advanced(copy.destination.shape(extent).row_offset(row));
    const Place from = copy.source.advanced(copy.source.shape(extent).row_offset(row));
    for (std::size_t done = 0, size = 0; done < extent.width; done += size) {
      size = extent.width - done;
      Place destination = physical_part(to.advanced(done), size);
      Place source = physical_part(from.advanced(done), size);
      // One report is enough.
      const bool is_fetch = copy.is_fetch && result.mishaps.empty();
      follow_undefined_bytes({Copy{std::move(destination), std::move(source), {size}, is_fetch}},
                             result);
    }
  }
}

void add_physical_accesses(Footprint& footprint, const AddressMap& map, const Access& access,
                           Task& task) {
  const Objects& uses = task.pending()->uses.certain;
  const Mapping* last_used = nullptr;
  const auto add = [&](const AddressMap::Piece& piece, std::size_t offset, const Shape& shape) {
    if (!piece.is_mapped()) return;
    Mapping& mapping = *piece.mapping;
    const Place place = mapping.physical_place(offset);
    footprint.push_back({place.owner.get(), place.storage, place.offset, shape, access.kind,
                         access.is_exact, access.is_likely_whole});
    if (access.is_exact && std::exchange(last_used, &mapping) != &mapping &&
        std::ranges::count(uses, &mapping, &Ref<Object>::get) == 0)
      add_late_use(task, mapping);
  };
  const auto add_run = [&](ByteRange run) {
    map.for_each_piece(run, [&](const AddressMap::Piece& piece, ByteRange part) {
      add(piece, part.begin, {{part.end - part.begin}});
    });
  };
  if (access.scattered) {
    for (auto run = access.scattered->first_run_in({0, SIZE_MAX}); run;
         run = access.scattered->first_run_in({run->end, SIZE_MAX}))
      add_run(*run);
    return;
  }
  const AddressMap::Piece& first = map.piece_at(access.offset);
  if (access.offset + access.shape.span() <= first.bytes.end)
    return add(first, access.offset, access.shape);
  for (std::size_t row = 0; row < access.shape.extent.rows(); ++row) {
    const std::size_t begin = access.offset + access.shape.row_offset(row);
    add_run({begin, begin + access.shape.extent.width});
  }
}

void define_all_mapped(const Place& place) {
  const AddressMap* map = map_under(place);
  if (!map) return;
  for (const Ref<Mapping>& mapping : map->mappings_in({0, place.storage->size()}))
    mapping->physical().storage().define_all();
}

}  // namespace

bool bind_to_mappings(Command& command) {
  if (const auto* copy = std::get_if<Copy>(&command.action)) {
    return bind_transferred(command, copy->source, copy->extent, false) &&
           bind_transferred(command, copy->destination, copy->extent, true);
  }
  if (const auto* fill = std::get_if<Fill>(&command.action))
    return bind_transferred(command, fill->destination, fill->extent, true);
  if (auto* launch = std::get_if<Launch>(&command.action)) {
    for (Argument& argument : launch->arguments) bind_argument(command, argument);
  }
  return true;
}

void follow_through_mappings(const Command& command, Task& task, RunResult& result) {
  Footprint physical;
  for (Access& access : result.footprint) {
    if (const AddressMap* map = address_map_of(access.owner)) {
      add_physical_accesses(physical, *map, access, task);
    } else {
      physical.push_back(std::move(access));
    }
  }
  result.footprint = std::move(physical);
  const auto* copy = std::get_if<Copy>(&command.action);
  if (copy && (map_under(copy->destination) || map_under(copy->source)))
    return follow_copy_in_parts(*copy, result);
  follow_undefined_bytes(command, result);
  // A stand-in may write more than it declares, and a failed kernel has no footprint. So all their
  // arguments count as written.
  const auto* launch = std::get_if<Launch>(&command.action);
  if (launch && !result.has_followed_undefined_bytes &&
      (result.footprint.empty() || !runs_own_code(*launch)))
    command.for_each_place(define_all_mapped);
}

}  // namespace gpumock::core
