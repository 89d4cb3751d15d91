// Virtual memory: the application reserves addresses and creates physical memory separately, and
// maps one to the other.
//
// The reserved addresses are an Allocation with an AddressMap. Commands refer to that allocation,
// so a recorded command finds whatever is mapped when it runs. The allocation's storage shows the
// mapped pages side by side. The checks use the physical memory's storage instead, so that aliases
// count as the same bytes.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "core/order/task.hpp"
#include "core/os/shared_pages.hpp"
#include "core/report/rule.hpp"
#include "core/sim/allocation.hpp"

namespace gpumock::core {

enum class Rights : std::uint8_t { none, read, read_write };

class Mapping;

// A fake derives its object from this, and gives it a handle. Each mapping holds it.
class PhysicalMemory : public Object {
 public:
  std::size_t size() const { return storage_.size(); }
  bool is_on_host() const { return storage_.is_host_visible(); }
  Storage& storage() { return storage_; }
  // Lets other processes open it. Releases the lock meanwhile, and may fail with `code`.
  Result<SharedPages&> share(Code code);

 protected:
  // `size` is a multiple of the page size. Throws std::bad_alloc.
  PhysicalMemory(const Kind& kind, std::size_t size, bool is_on_host);
  // For what another process has shared.
  PhysicalMemory(const Kind& kind, std::shared_ptr<SharedPages> pages, bool is_on_host);

  void on_retire() override { storage_.release(); }

 private:
  friend class Mapping;

  Storage storage_;
  std::vector<Mapping*> mappings_;
};

// The application's reference ends when it unmaps.
class Mapping : public Region {
 public:
  Allocation& range() const { return range_; }
  PhysicalMemory& physical() const { return physical_; }
  // As offsets into the range.
  ByteRange bytes() const { return {offset_, offset_ + size()}; }
  // For an offset into the range.
  Place physical_place(std::size_t offset) const {
    return {&physical_, &physical_.storage(), physical_offset_ + (offset - offset_)};
  }

 private:
  friend class AddressMap;
  friend class PhysicalMemory;

  Mapping(const Kind& kind, Allocation& range, ByteRange bytes, PhysicalMemory& physical,
          std::size_t physical_offset);
  void enter();
  void show() const;
  void on_death() override;

  Allocation& range_;
  PhysicalMemory& physical_;
  std::size_t offset_;
  std::size_t physical_offset_;
};

// Why some bytes may not be accessed.
struct Obstacle {
  Rule rule;
  const char* text;  // follows the name of the mapping, or of the range if there is none
};

// Every offset is from the start of the range, and every ByteRange must lie in it. An *accessor* is
// what rights are given to: a device or a context, as the API has it, or null for the host.
class AddressMap {
 public:
  using AccessorOf = const Object* (*)(const Object& context);

  // A range of bytes with the same mapping and the same rights.
  struct Piece {
    ByteRange bytes;
    Ref<Mapping> mapping;  // null if there never was one, and dead once it is unmapped
    std::map<const Object*, Rights> rights;

    bool is_mapped() const { return mapping && mapping->is_live(); }
    Rights rights_of(const Object* accessor) const;
  };

  // Bytes that a command may not access.
  struct Barred {
    const Obstacle& obstacle;
    const Object& holder;  // the mapping, or else the range
    std::size_t offset;    // of the first barred byte, within `holder`

    // "byte 8 of mapping #3 (4096 bytes), which is read-only"
    std::string describe() const;
  };

  AddressMap(Allocation& range, AccessorOf accessor_of);

  // The bytes must be unmapped. The new mapping starts with no rights. Throws std::bad_alloc.
  Mapping& map(const Kind& kind, ByteRange bytes, PhysicalMemory& physical,
               std::size_t physical_offset);
  // Ends each mapping that has any of the bytes. It raises destroyed-in-use for one that a command
  // may still be using, and lets that finish. Releases the lock meanwhile.
  void unmap(ByteRange bytes);
  // Applies to the mapped part of `bytes`, which must be whole pages. Taking rights away waits for
  // the commands that use the mappings, and releases the lock meanwhile.
  void set_rights(ByteRange bytes, const Object* accessor, Rights rights);

  const Piece& piece_at(std::size_t offset) const;
  // Null unless the byte is mapped.
  Mapping* mapping_at(std::size_t offset) const;
  std::vector<Ref<Mapping>> mappings_in(ByteRange bytes) const;
  // The first byte from `offset` on that is not mapped.
  std::size_t end_of_mapped(std::size_t offset) const;

  // `context` is that of a kernel, or null for a transfer, which needs the rights of only some
  // accessor.
  const Obstacle* obstacle_in(const Piece& piece, const Object* context, bool writes) const;
  std::optional<Barred> find_barred(ByteRange bytes, const Object* context, bool writes) const;
  std::optional<Barred> find_barred(std::size_t offset, const Shape& shape, bool writes) const;

  // Calls `visit` with each piece that overlaps `bytes`, and with the overlap.
  template <typename Visit>
  void for_each_piece(ByteRange bytes, Visit visit) const {
    for (std::size_t at = bytes.begin; at < bytes.end;) {
      const Piece& piece = piece_at(at);
      const ByteRange part{at, std::min(bytes.end, piece.bytes.end)};
      visit(piece, part);
      at = part.end;
    }
  }

 private:
  using Pieces = std::map<std::size_t, Piece>;

  Pieces::iterator split_at(std::size_t offset);

  Allocation& range_;
  AccessorOf accessor_of_;
  Pieces pieces_;  // they cover the range
};

// Null unless the place is in reserved addresses.
AddressMap* address_map_of(const Object* owner);
// The live mapping at an address; null if there is none.
Mapping* find_mapping(const void* address);

}  // namespace gpumock::core
