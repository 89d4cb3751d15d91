// The host's writes to pinned, managed and shared memory cannot be seen, but the operating system
// knows which pages nothing has touched. Those count as unwritten for the first kernel that is
// given them. Everything here needs the machine's lock.
#pragma once

#include <set>
#include <vector>

#include "core/sim/allocation.hpp"
#include "core/sim/command.hpp"

namespace gpumock::core {

class UntouchedPages {
 public:
  // Call this before anything reads the command's memory, since a read touches a page too.
  void begin_run(const Command& command);
  // Marks those pages as written again. Call it before the host or another command can write to
  // them.
  void define();
  void forget(const Allocation& memory) { seen_.erase(&memory); }

 private:
  void unwrite(Allocation& memory);

  std::set<const Allocation*> seen_;
  std::vector<Ref<Allocation>> unwritten_;
};

UntouchedPages& untouched_pages();

}  // namespace gpumock::core
