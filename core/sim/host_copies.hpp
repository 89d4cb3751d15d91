// A buffer whose bytes the application has too, as with CL_MEM_USE_HOST_PTR. Some drivers share one
// memory between the two, and others keep them apart until a map or a transfer. A program that can
// tell the difference is wrong, and these checks say where.
#pragma once

#include <map>

#include "core/ledger/loan.hpp"
#include "core/sim/kernel_runner.hpp"
#include "core/sim/possible_poll.hpp"

namespace gpumock::core {

class HostCopy {
 public:
  // At this moment `storage` and `host` hold the same bytes. `buffer` owns this object.
  HostCopy(const Object& buffer, Storage& storage, const void* host, Ref<Loan> loan);
  HostCopy(const HostCopy&) = delete;
  HostCopy& operator=(const HostCopy&) = delete;
  ~HostCopy();

  // Call these around running a command. The first marks the bytes that the host has changed only
  // in its own copy, so that a result which depends on them raises `host-memory-changed`.
  static void begin_run(const Command& command);
  static void end_run(const Command& command, const Task& task, const Footprint& footprint);
  // Raises `race`: the host reads its copy of bytes that a command has since written. The page
  // must be open.
  static void on_stale_read(const HostAccess& read);

 private:
  struct Written {
    std::uintptr_t end;
    Ref<Activity> writer;
  };

  static HostCopy* of(const TrackedBytes* bytes);
  bool is_own_place(const Place& host, const Place& device) const;
  void upload();
  template <typename Visit>
  void for_each_change(ByteRange range, Visit visit);
  void accept_changes(ByteRange range);
  void mark_changes(const Command& command);
  void check_download(const Command& command, const Access& source);
  std::vector<std::byte> differences_in(ByteRange range) const;
  void note_write(const Access& write, const Ref<Activity>& writer);
  void erase_written(ByteRange range);
  void note_fresh(const Access& bytes);

  const Object& buffer_;
  Storage& storage_;
  std::uintptr_t host_;
  Ref<Loan> loan_;
  bool is_on_a_stack_;
  std::uint64_t uses_ = 0;                     // since the two were last brought up to date
  std::vector<std::uint64_t> digests_;         // of the host's pieces, as they were last seen
  std::map<std::uintptr_t, Written> written_;  // by offset: where the storage may be newer
};

}  // namespace gpumock::core
