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

  // Call these around running a command. The second raises `host-memory-changed` if the command has
  // read bytes that the host had changed only in its own copy.
  static void begin_run(const Command& command);
  static void end_run(const Command& command, const Task& task, const Footprint& footprint);
  // Raises `race`: the host reads its copy of bytes that a command has since written.
  static void on_stale_read(const HostAccess& read);

  // Call these in the map or unmap call.
  void on_map() { ++mappings_; }
  void on_unmap() { --mappings_; }

 private:
  struct Written {
    std::uintptr_t end;
    Ref<Activity> writer;
  };

  static HostCopy* of(const TrackedBytes* bytes);
  bool is_own_place(const Place& host, const Place& device) const;
  void upload_once();
  void find_changes();
  void report_change(const Access& read, const Activity& reader);
  void note_write(const Access& write, const Ref<Activity>& writer);
  void erase_written(ByteRange range);
  void bring_up_to_date(const Access& transferred);

  const Object& buffer_;
  Storage& storage_;
  std::uintptr_t host_;
  Ref<Loan> loan_;
  bool is_on_a_stack_;
  bool is_uploaded_ = false;
  std::size_t mappings_ = 0;
  std::uint64_t uses_ = 0;  // since the two were last brought up to date
  // By offset: where the storage may be newer. Elsewhere, only the host can have made them differ.
  std::map<std::uintptr_t, Written> written_;
  std::vector<ByteRange> changes_;  // by the host, as the running command found them
};

}  // namespace gpumock::core
