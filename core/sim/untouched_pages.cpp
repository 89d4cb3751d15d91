#include "core/sim/untouched_pages.hpp"

#include "core/os/address_space.hpp"
#include "core/os/process_memory.hpp"
#include "core/sim/undefined_bytes.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

// Asking the system takes some milliseconds for this much.
constexpr std::size_t max_bytes_with_untouched_pages = std::size_t{1} << 30;

}  // namespace

UntouchedPages& untouched_pages() { return immortal<UntouchedPages>(); }

void UntouchedPages::begin_run(const Command& command) {
  define();
  const auto* launch = std::get_if<Launch>(&command.action);
  if (!launch) return;
  for (const Argument& argument : launch->arguments) {
    if (!argument.memory.storage || !argument.memory.is_host_visible()) continue;
    // Shared pages may have been written through another address, or by another process.
    if (argument.memory.storage->pages()) continue;
    Allocation* memory = find_allocation(argument.memory.storage->bytes());
    if (memory && memory->is_fenced() && memory->is_live() && seen_.insert(memory).second)
      unwrite(*memory);
  }
}

void UntouchedPages::unwrite(Allocation& memory) {
  if (memory.size() > max_bytes_with_untouched_pages) return;
  const auto [begin, end] = memory.pages();
  const std::vector<bool> touched = find_touched_pages({begin, end});
  Storage& storage = *memory.place_of(memory.address()).storage;
  for (std::size_t page = 0; page < touched.size(); ++page) {
    const std::size_t first = std::max(begin + page * page_size(), memory.start()) - memory.start();
    const std::size_t last = begin + (page + 1) * page_size() - memory.start();
    if (!touched[page]) storage.undefined().unwrite({first, std::min(last, memory.size())});
  }
  unwritten_.emplace_back(&memory);
}

void UntouchedPages::define() {
  for (const Ref<Allocation>& memory : unwritten_)
    memory->place_of(memory->address()).storage->define_all();
  unwritten_.clear();
}

}  // namespace gpumock::core
