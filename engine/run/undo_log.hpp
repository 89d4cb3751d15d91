// Keeps what pages held before several threads wrote to them, so that their work can be taken back.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "core/sim/storage.hpp"
#include "engine/run/marks.hpp"

namespace gpumock::engine {

class UndoLog {
 public:
  class Pages {
   public:
    Pages(UndoLog& log, core::Storage& storage);

    // Before a write to these bytes, from any thread. Returns false if the log is full.
    bool save(core::ByteRange range);
    void restore(const core::ByteSet& written) const;

   private:
    friend class UndoLog;

    UndoLog& log_;
    core::Storage& storage_;
    std::unique_ptr<std::atomic<std::byte*>[], Free> copies_;
  };

  UndoLog();
  ~UndoLog();

  Pages& pages_of(core::Storage& storage);
  // How full the log is, from 0 to 1.
  double load() const;
  // Call this only while no thread writes.
  void clear();

 private:
  std::mutex mutex_;
  std::deque<Pages> storages_;
  std::unique_ptr<std::byte[], Free> room_;
  std::vector<std::atomic<std::byte*>*> taken_;  // the entry that points to each page of room_
  std::atomic<std::size_t> used_pages_ = 0;
};

}  // namespace gpumock::engine
