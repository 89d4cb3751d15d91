// Allocations that are shared with other processes. Their accesses cannot be seen, so the bytes
// count as written, and no race with another process is found.
#pragma once

#include <functional>

#include "core/os/shared_pages.hpp"
#include "core/sim/allocation.hpp"
#include "core/sim/kernel_runner.hpp"

namespace gpumock::core {

class PhysicalMemory;

// What a set of shared pages was exported as. It is stored at the start of their note.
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

// Null unless `pages` is not null, and was exported as `what` by that API.
template <typename Facts>
const Facts* read_note(const SharedPages* pages, Exported what, std::string_view api) {
  if (!pages) return nullptr;
  const auto& note = *reinterpret_cast<const ExportNote<Facts>*>(pages->note().data());
  const std::string_view own(note.api.data(), note.api.size());
  return note.what == what && own.substr(0, own.find('\0')) == api ? &note.facts : nullptr;
}

// Returns the same pages for each export of one allocation. Releases the lock meanwhile. Fails with
// `code` if the memory is freed meanwhile, or cannot be shared. With `ends_with_exporter`, an
// importer that uses the memory after this process has freed it gets use-after-release.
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

// Waits until no running command uses any of `users`, so that the bytes of `memory` can be moved.
// Releases the lock meanwhile. Fails with `code` if `memory` is freed meanwhile, or a command does
// not end.
Result<> await_idle_bytes(const Object& memory, Code code, const std::function<Objects()>& users);

// Call this on submission. Returns whether another process, or the host through a mapping, can see
// the command's memory without an API call. The command must then run even if nothing waits for it.
bool check_shared_memory(const Command& command);
// After the command has run: whether it may have signalled them by writing a flag.
bool may_have_set_shared_flag(const Footprint& footprint);

}  // namespace gpumock::core
