#include "core/sim/virtual_memory.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>

#include "core/order/in_use.hpp"
#include "core/sim/executor.hpp"
#include "core/sim/ipc_memory.hpp"

namespace gpumock::core {
namespace {

constexpr Obstacle never_mapped{Rule::out_of_bounds, "where nothing is mapped"};
constexpr Obstacle unmapped_since{Rule::use_after_release, "which has been unmapped"};
constexpr Obstacle without_access{Rule::out_of_bounds, "to which no access has been given"};
constexpr Obstacle for_other_devices{Rule::wrong_context,
                                     "to which only other devices have been given access"};
constexpr Obstacle only_readable{Rule::out_of_bounds, "which is read-only"};

int protection_for(Rights rights) {
  constexpr int protections[] = {PROT_NONE, PROT_READ, PROT_READ | PROT_WRITE};
  return protections[static_cast<int>(rights)];
}

void show_to_host(const AddressMap::Piece& piece) {
  const Mapping& mapping = *piece.mapping;
  const Place place = mapping.physical_place(piece.bytes.begin);
  place.storage->pages()->show_at(
      reinterpret_cast<void*>(mapping.range().start() + piece.bytes.begin), place.offset,
      piece.bytes.end - piece.bytes.begin, protection_for(piece.rights_of(nullptr)));
}

}  // namespace

PhysicalMemory::PhysicalMemory(const Kind& kind, std::size_t size, bool is_on_host)
    : PhysicalMemory(kind, SharedPages::create_for_this_process(size), is_on_host) {}

PhysicalMemory::PhysicalMemory(const Kind& kind, std::shared_ptr<SharedPages> pages,
                               bool is_on_host)
    : Object(kind), storage_(pages->size()) {
  set_bytes(size());
  storage_.place_at(0, is_on_host ? Storage::Source::host_range : Storage::Source::device_range);
  std::byte* bytes = pages->bytes();
  storage_.lie_in(std::move(pages), bytes);
}

Result<SharedPages&> PhysicalMemory::share(Code code) {
  const Ref<Object> keep = this;
  TRY(await_idle_bytes(*this, code, [&] {
    return storage_.is_exported() ? Objects{} : Objects(mappings_.begin(), mappings_.end());
  }));
  if (!storage_.is_exported()) {
    storage_.move_to(SharedPages::create_for_export(size()));
    for (const Mapping* mapping : mappings_) mapping->show();
  }
  return *storage_.pages();
}

Mapping::Mapping(const Kind& kind, Allocation& range, ByteRange bytes, PhysicalMemory& physical,
                 std::size_t physical_offset)
    : Region(kind, bytes.end - bytes.begin, range),
      range_(range),
      physical_(physical),
      offset_(bytes.begin),
      physical_offset_(physical_offset) {
  add_parent(physical);
}

void Mapping::enter() {
  physical_.mappings_.push_back(this);
  enter_ledger(*this, reinterpret_cast<void*>(range_.start() + offset_));
}

void Mapping::show() const {
  physical_.storage().pages()->show_at(bytes_behind_device_address(range_.start() + offset_),
                                       physical_offset_, size(), PROT_READ | PROT_WRITE);
  range_.address_map()->for_each_piece(bytes(), [](const AddressMap::Piece& piece, ByteRange) {
    if (piece.rights_of(nullptr) != Rights::none) show_to_host(piece);
  });
}

void Mapping::on_death() {
  std::erase(physical_.mappings_, this);
  restore_device_pages(start(), size());
}

Rights AddressMap::Piece::rights_of(const Object* accessor) const {
  const auto found = rights.find(accessor);
  return found != rights.end() && is_mapped() ? found->second : Rights::none;
}

std::string AddressMap::Barred::describe() const {
  return fmt::format("byte {} of {}, {}", offset, holder.describe(), obstacle.text);
}

AddressMap::AddressMap(Allocation& range, AccessorOf accessor_of)
    : range_(range), accessor_of_(accessor_of), pieces_{{0, Piece{{0, range.size()}}}} {}

AddressMap::Pieces::iterator AddressMap::split_at(std::size_t offset) {
  if (offset == range_.size()) return pieces_.end();
  const auto holder = std::prev(pieces_.upper_bound(offset));
  if (holder->first == offset) return holder;
  Piece rest = holder->second;
  holder->second.bytes.end = rest.bytes.begin = offset;
  return pieces_.emplace(offset, std::move(rest)).first;
}

Mapping& AddressMap::map(const Kind& kind, ByteRange bytes, PhysicalMemory& physical,
                         std::size_t physical_offset) {
  const Ref<Mapping> mapping = new Mapping(kind, range_, bytes, physical, physical_offset);
  mapping->show();
  const auto first = split_at(bytes.begin);
  pieces_.erase(first, split_at(bytes.end));
  pieces_.emplace(bytes.begin, Piece{bytes, mapping});
  mapping->enter();
  return *mapping;
}

void AddressMap::unmap(ByteRange bytes) {
  bool has_reported = false;
  for (const Ref<Mapping>& mapping : mappings_in(bytes)) {
    has_reported = has_reported || report_if_in_use(*mapping, mapping->identity().kind->ended);
    executor().wait(unfinished_users_of(*mapping));
    mapping->destroy();
  }
}

void AddressMap::set_rights(ByteRange bytes, const Object* accessor, Rights rights) {
  const Ref<Allocation> keep = &range_;
  Tasks users;
  for_each_piece(bytes, [&](const Piece& piece, ByteRange /*part*/) {
    if (piece.rights_of(accessor) <= rights) return;
    for (const Ref<Task>& user : unfinished_users_of(*piece.mapping)) users.push_back(user);
  });
  if (!users.empty()) executor().wait(users);
  // If the range retired during the wait, this map has been destroyed with it.
  if (keep->is_retired()) return;
  const auto first = split_at(bytes.begin);
  for (auto at = first, end = split_at(bytes.end); at != end; ++at) {
    Piece& piece = at->second;
    if (!piece.is_mapped()) continue;
    piece.rights[accessor] = rights;
    if (!accessor) show_to_host(piece);
  }
}

const AddressMap::Piece& AddressMap::piece_at(std::size_t offset) const {
  return std::prev(pieces_.upper_bound(offset))->second;
}

Mapping* AddressMap::mapping_at(std::size_t offset) const {
  const Piece& piece = piece_at(offset);
  return offset < piece.bytes.end && piece.is_mapped() ? piece.mapping.get() : nullptr;
}

std::vector<Ref<Mapping>> AddressMap::mappings_in(ByteRange bytes) const {
  std::vector<Ref<Mapping>> found;
  for_each_piece(bytes, [&](const Piece& piece, ByteRange /*part*/) {
    if (piece.is_mapped() && (found.empty() || found.back().get() != piece.mapping.get()))
      found.push_back(piece.mapping);
  });
  return found;
}

std::size_t AddressMap::end_of_mapped(std::size_t offset) const {
  while (const Mapping* mapping = mapping_at(offset)) offset = mapping->bytes().end;
  return offset;
}

const Obstacle* AddressMap::obstacle_in(const Piece& piece, const Object* context,
                                        bool writes) const {
  if (!piece.is_mapped()) return piece.mapping ? &unmapped_since : &never_mapped;
  Rights best = Rights::none;
  for (const auto& [accessor, rights] : piece.rights) {
    if (accessor || !context) best = std::max(best, rights);
  }
  if (best == Rights::none) return &without_access;
  const Object* accessor = context ? accessor_of_(*context) : nullptr;
  const Rights own = !context ? best : accessor ? piece.rights_of(accessor) : Rights::none;
  if (own == Rights::none) return &for_other_devices;
  return writes && own == Rights::read ? &only_readable : nullptr;
}

std::optional<AddressMap::Barred> AddressMap::find_barred(ByteRange bytes, const Object* context,
                                                          bool writes) const {
  for (std::size_t at = bytes.begin; at < bytes.end; at = piece_at(at).bytes.end) {
    const Piece& piece = piece_at(at);
    const Obstacle* obstacle = obstacle_in(piece, context, writes);
    if (!obstacle) continue;
    if (!piece.mapping) return Barred{*obstacle, range_, at};
    return Barred{*obstacle, *piece.mapping, at - piece.mapping->bytes().begin};
  }
  return std::nullopt;
}

std::optional<AddressMap::Barred> AddressMap::find_barred(std::size_t offset, const Shape& shape,
                                                          bool writes) const {
  if (!find_barred({offset, offset + shape.span()}, nullptr, writes)) return std::nullopt;
  // The barred bytes may lie in the gap between two rows.
  for (std::size_t row = 0; row < shape.extent.rows(); ++row) {
    const std::size_t begin = offset + shape.row_offset(row);
    if (auto barred = find_barred({begin, begin + shape.extent.width}, nullptr, writes))
      return barred;
  }
  return std::nullopt;
}

AddressMap* address_map_of(const Object* owner) {
  const auto* allocation =
      has_reserved_addresses() ? dynamic_cast<const Allocation*>(owner) : nullptr;
  return allocation ? allocation->address_map() : nullptr;
}

Mapping* find_mapping(const void* address) {
  const Allocation* range = find_allocation(address);
  const AddressMap* map = range ? range->address_map() : nullptr;
  return map ? map->mapping_at(range->offset_of(address)) : nullptr;
}

}  // namespace gpumock::core
