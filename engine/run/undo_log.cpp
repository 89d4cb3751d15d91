#include "engine/run/undo_log.hpp"

#include <cstring>
#include <thread>

namespace gpumock::engine {
namespace {

constexpr std::size_t undo_page_bytes = core::ByteSet::page_bytes;
constexpr std::size_t max_undo_pages = (std::size_t{32} << 20) / undo_page_bytes;

std::byte being_copied;
// Fresh memory costs a fault for each page, which is more than the copy.
std::atomic<std::byte*> spare_room = nullptr;

}  // namespace

UndoLog::Pages::Pages(UndoLog& log, core::Storage& storage)
    : log_(log),
      storage_(storage),
      copies_(make_zeros<std::atomic<std::byte*>>(storage.size() / undo_page_bytes + 1)) {}

bool UndoLog::Pages::save(core::ByteRange range) {
  for (std::size_t start = range.begin / undo_page_bytes * undo_page_bytes; start < range.end;
       start += undo_page_bytes) {
    std::atomic<std::byte*>& copy = copies_[start / undo_page_bytes];
    for (std::byte* state = copy; !state || state == &being_copied; state = copy) {
      if (state || !copy.compare_exchange_strong(state, &being_copied)) {
        std::this_thread::yield();
        continue;
      }
      const std::size_t index = log_.used_pages_++;
      if (index >= max_undo_pages) {
        copy = nullptr;
        return false;
      }
      std::byte* page = &log_.room_[index * undo_page_bytes];
      std::memcpy(page, storage_.bytes() + start,
                  std::min(undo_page_bytes, storage_.size() - start));
      log_.taken_[index] = &copy;
      copy = page;
    }
  }
  return true;
}

// Only those bytes, since the host may be using their neighbours.
void UndoLog::Pages::restore(const core::ByteSet& written) const {
  for (const core::ByteSet::Page& page : written.pages()) {
    const std::byte* copy = copies_[page.index];
    const std::size_t start = page.index * undo_page_bytes;
    for (auto run = written.first_run_in({start, start + undo_page_bytes}); copy && run;
         run = written.first_run_in({run->end, start + undo_page_bytes}))
      std::memcpy(storage_.bytes() + run->begin, copy + (run->begin - start),
                  run->end - run->begin);
  }
}

UndoLog::UndoLog() : room_(spare_room.exchange(nullptr)), taken_(max_undo_pages) {
  if (!room_) room_ = make_zeros<std::byte>(max_undo_pages * undo_page_bytes);
}

UndoLog::~UndoLog() { room_.reset(spare_room.exchange(room_.release())); }

UndoLog::Pages& UndoLog::pages_of(core::Storage& storage) {
  const std::lock_guard guard(mutex_);
  for (Pages& pages : storages_) {
    if (&pages.storage_ == &storage) return pages;
  }
  return storages_.emplace_back(*this, storage);
}

double UndoLog::load() const { return static_cast<double>(used_pages_) / max_undo_pages; }

void UndoLog::clear() {
  const std::size_t used = std::min(used_pages_.exchange(0), max_undo_pages);
  for (std::size_t index = 0; index < used; ++index)
    taken_[index]->store(nullptr, std::memory_order_relaxed);
}

}  // namespace gpumock::engine
