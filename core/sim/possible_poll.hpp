// Tells a host that polls memory in flight from one that reads it too early. The two differ only in
// what follows. So the host is shown the old value: if it comes back for more, it is polling.
#pragma once

#include <sys/types.h>

#include <memory>

#include "core/report/site.hpp"
#include "core/sim/old_bytes.hpp"

namespace gpumock::core {

struct HostAccess {
  std::uintptr_t address = 0;
  const void* instruction = nullptr;
  bool writes = false;
  SiteId site = no_site;
  pid_t thread = 0;
};

// The reads of one command's write that may yet turn out to be a poll.
class PossiblePoll {
 public:
  bool knows_old_bytes() const { return old_ != nullptr; }
  bool knows_old_byte(std::uintptr_t address) const { return old_ && old_->at(address); }
  void set_old_bytes(std::shared_ptr<const OldBytes> old) { old_ = std::move(old); }

  // Null if there is none.
  const HostAccess* first_read() const { return reads_.empty() ? nullptr : reads_.data(); }
  bool has_room() const;
  bool is_confirmed_by(const HostAccess& read, ByteRange written) const;
  void forget_reads() { reads_.clear(); }

  // These two need the pages open. The first puts the old values back around the read.
  void add_read(const HostAccess& read, ByteRange written);
  void show_new_bytes();
  bool shows_old_bytes() const { return !hidden_.empty(); }

 private:
  struct HiddenByte {
    std::uintptr_t address;
    std::byte value;
  };

  std::shared_ptr<const OldBytes> old_;
  std::vector<HostAccess> reads_;
  std::vector<HiddenByte> hidden_;
};

}  // namespace gpumock::core
