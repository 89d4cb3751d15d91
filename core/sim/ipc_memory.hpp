// Allocations whose bytes other processes have too. What those do to the bytes cannot be seen, so
// the bytes count as written, and nothing that another process does is checked against this one's.
#pragma once

#include <functional>

#include "core/os/shared_pages.hpp"
#include "core/sim/allocation.hpp"
#include "core/sim/kernel_runner.hpp"

namespace gpumock::core {

class PhysicalMemory;

// What kind of thing shared pages stand for. It lies at the start of their note.
enum class Exported : std::uint32_t { allocation = 1, physical_memory, pool, events };

// An API's own facts about what it exports, which must be plain data.
template <typename Facts>
struct ExportNote {
  Exported what;
  std::array<char, 12> api;  // a name of its own choice
  Facts facts;
};

template <typename Facts>
void write_note(const SharedPages& pages, Exported what, std::string_view api, const Facts& facts) {
  static_assert(sizeof(ExportNote<Facts>) <= sizeof(SharedPages::Note) / 2);
  auto& note = *new (pages.note().data()) ExportNote<Facts>{what, {}, facts};
  api.copy(note.api.data(), note.api.size());
}

// Null unless the pages stand for such a thing of that API, which they do not if they are null.
template <typename Facts>
const Facts* read_note(const SharedPages* pages, Exported what, std::string_view api) {
  if (!pages) return nullptr;
  const auto& note = *reinterpret_cast<const ExportNote<Facts>*>(pages->note().data());
  const std::string_view own(note.api.data(), note.api.size());
  return note.what == what && own.substr(0, own.find('\0')) == api ? &note.facts : nullptr;
}

// The same pages each time. Releases the lock meanwhile. Fails with `code` if the memory is freed
// meanwhile, or cannot be shared. With `ends_with_exporter`, an importer that uses it after this
// process has freed it gets use-after-release.
Result<SharedPages&> export_allocation(Allocation& memory, bool ends_with_exporter, Code code);
// For importers that see all of it as one allocation.
Result<SharedPages&> export_as_allocation(PhysicalMemory& memory, Code code);
// For pages from either of those.
std::size_t size_of_exported(const SharedPages& pages);
bool is_freed_by_exporter(const SharedPages& pages);
// In place of allocate(), for an allocation of that size. Throws std::bad_alloc.
void import_allocation(Allocation& memory, std::shared_ptr<SharedPages> pages);
// For the exporter's allocation as it ends.
void withdraw_export(const SharedPages& pages);

// Until no command runs that uses any of `users`, since the bytes of `memory` are about to move.
// Releases the lock meanwhile. Fails with `code` if it is dead by then, or a command does not end.
Result<> await_idle_bytes(const Object& memory, Code code, const std::function<Objects()>& users);

// As a command is submitted. Returns whether another process, or the host through a mapping, can
// see its memory with no call here: it must then run without being waited for.
bool check_shared_memory(const Command& command);
// Once it has run: whether it may have told them that it has, by a flag.
bool may_have_set_shared_flag(const Footprint& footprint);

}  // namespace gpumock::core
