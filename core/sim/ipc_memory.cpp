#include "core/sim/ipc_memory.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>

#include "core/config/options.hpp"
#include "core/ledger/reject.hpp"
#include "core/order/in_use.hpp"
#include "core/os/guarded_access.hpp"
#include "core/os/lock.hpp"
#include "core/report/current_call.hpp"
#include "core/sim/execute.hpp"
#include "core/sim/execution.hpp"
#include "core/sim/host_pages.hpp"
#include "core/sim/virtual_memory.hpp"

namespace gpumock::core {
namespace {

constexpr std::size_t widest_shared_flag = 8;

// In the second half of the note.
struct ExportedBytes {
  std::uint64_t size;
  std::uint64_t lead;  // from the start of the pages
  bool is_on_host;
  bool ends_with_exporter;
  std::atomic<bool> is_freed;
};

ExportedBytes& exported_bytes(const SharedPages& pages) {
  return *reinterpret_cast<ExportedBytes*>(&pages.note()[sizeof(SharedPages::Note) / 2]);
}

// The host knows these bytes by their address, so the pages there are replaced.
void show_in_place(Allocation& memory, std::shared_ptr<SharedPages> pages) {
  pages->show_at(reinterpret_cast<void*>(memory.pages().begin), 0, pages->size(),
                 PROT_READ | PROT_WRITE);
  Storage& storage = *memory.place_of(memory.address()).storage;
  storage.lie_in(std::move(pages), storage.bytes());
}

bool is_seen_from_outside(const Storage& storage) {
  return storage.is_exported() || (storage.pages() && storage.is_host_visible());
}

}  // namespace

Result<> await_idle_bytes(const Object& memory, Code code, const std::function<Objects()>& users) {
  // A wait for a value looks its word up again each time.
  const auto touches_bytes = [](const Ref<Task>& task) {
    return task->progress() == Progress::running && !Execution::of(*task).is_host_call();
  };
  const auto is_busy = [&](const Ref<Object>& object) {
    return std::ranges::any_of(unfinished_users_of(*object), touches_bytes);
  };
  const Deadline deadline = std::chrono::steady_clock::now() + options().deadlock_time;
  while (std::ranges::any_of(users(), is_busy)) {
    if (!await_progress_until(deadline))
      return unsupported(code, "exporting memory that a running kernel does not let go of");
  }
  return require_live(memory, code, "the memory");
}

Result<SharedPages&> export_allocation(Allocation& memory, bool ends_with_exporter, Code code) {
  const Ref<Allocation> keep = &memory;
  Storage& storage = *memory.place_of(memory.address()).storage;
  const bool is_on_host = storage.is_host_visible();
  if (is_on_host && !memory.is_fenced())
    return unsupported(code, "exporting host memory that has no pages of its own");
  TRY(await_idle_bytes(memory, code,
                       [&] { return storage.is_exported() ? Objects{} : Objects{&memory}; }));
  if (storage.is_exported()) return *storage.pages();
  const auto [begin, end] = memory.pages();
  auto pages = SharedPages::create_for_export(is_on_host ? end - begin : memory.size());
  new (&exported_bytes(*pages)) ExportedBytes{
      memory.size(), is_on_host ? memory.start() - begin : 0, is_on_host, ends_with_exporter};
  if (is_on_host) {
    host_pages().forget(memory);
    std::memcpy(pages->bytes(), reinterpret_cast<void*>(begin), end - begin);
    show_in_place(memory, std::move(pages));
  } else {
    storage.move_to(std::move(pages));
  }
  return *storage.pages();
}

Result<SharedPages&> export_as_allocation(PhysicalMemory& memory, Code code) {
  SharedPages& pages = TRY(memory.share(code));
  new (&exported_bytes(pages)) ExportedBytes{memory.size(), 0, memory.is_on_host(), false};
  return pages;
}

std::size_t size_of_exported(const SharedPages& pages) { return exported_bytes(pages).size; }

bool is_freed_by_exporter(const SharedPages& pages) { return exported_bytes(pages).is_freed; }

void import_allocation(Allocation& memory, std::shared_ptr<SharedPages> pages) {
  const ExportedBytes& exported = exported_bytes(*pages);
  memory.is_imported = true;
  if (!exported.is_on_host) {
    memory.allocate(Visibility::device_only, slab_bytes);
    std::byte* bytes = pages->bytes();
    return memory.place_of(memory.address()).storage->lie_in(std::move(pages), bytes);
  }
  // This puts it as far into its page as the exporter's is.
  const std::size_t alignment = std::size_t{1} << std::countr_zero(exported.lead | page_size());
  memory.allocate(Visibility::host, alignment);
  if (!memory.is_fenced()) {
    memory.release();
    throw std::bad_alloc();
  }
  show_in_place(memory, std::move(pages));
}

void withdraw_export(const SharedPages& pages) {
  ExportedBytes& exported = exported_bytes(pages);
  if (exported.ends_with_exporter) exported.is_freed = true;
}

bool check_shared_memory(const Command& command) {
  bool is_seen = false;
  bool has_reported = false;
  command.for_each_object([&](Object& object) {
    if (const auto* mapping = dynamic_cast<Mapping*>(&object)) {
      is_seen = is_seen || is_seen_from_outside(mapping->physical().storage());
      return;
    }
    auto* memory = dynamic_cast<Allocation*>(&object);
    const Storage* storage = memory ? memory->place_of(memory->address()).storage : nullptr;
    if (!storage || !storage->is_exported()) return;
    is_seen = true;
    if (!memory->is_live() || !is_freed_by_exporter(*storage->pages()) ||
        std::exchange(has_reported, true))
      return;
    raise(Rule::use_after_release,
          fmt::format("the {} uses {}, which the process that exported it has freed",
                      action_name(command), memory->describe()),
          {{"used at", current_site()}, {"created at", memory->identity().created}});
  });
  return is_seen;
}

bool may_have_set_shared_flag(const Footprint& footprint) {
  return std::ranges::any_of(footprint, [](const Access& access) {
    const auto* storage = static_cast<const Storage*>(access.bytes);
    return storage && is_seen_from_outside(*storage) &&
           (access.kind == AccessKind::atomic ||
            (access.kind == AccessKind::write && !access.scattered &&
             access.shape.extent.bytes() <= widest_shared_flag));
  });
}

}  // namespace gpumock::core
