// Protects ("closes") the pages of host-visible memory that the host must not touch: those that a
// command uses, until the host knows that it has finished, and those that are unmapped or stale. A
// page stays open if the host may use any of its allocated bytes, so a correct program gets a page
// fault only if it polls, or overwrites stale bytes.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "core/sim/allocation.hpp"
#include "core/sim/kernel_runner.hpp"
#include "core/sim/possible_poll.hpp"

namespace gpumock::core {

class HostPages {
 public:
  // Call this once the command no longer depends on a future action of the host.
  void on_release(const Command& command, Task& task);
  // Call these around running the command. end_run() returns true if the command wrote a word that
  // the host may be polling undetected; the host must then count as knowing of it.
  void begin_run(const Command& command, Task& task);
  bool end_run(const Command& command, Task& task, const RunResult& result);
  // Call this instead of those two for a command that does not run.
  void on_cancel(const Task& task);

  // Call these in the map or unmap call. Once the last mapping is gone, the pages are closed.
  void on_map(Allocation& memory);
  void on_unmap(Allocation& memory);
  // For the application's copy of bytes that a command has written: see host_copies.hpp.
  void on_stale(ByteRange bytes);
  void forget_stale(ByteRange bytes);
  // For memory that is freed.
  void forget(const void* address, std::size_t size);
  void forget(const Allocation& memory);
  // At the end of a test or a process.
  void forget_all();
  // In a forked child, where their threads do not exist.
  void forget_running_commands() { running_commands_ = 0; }
  // Opens pages that the driver itself is about to touch, until the current call ends.
  void open(const void* address, std::size_t size);

  // Call this before control returns to the application.
  void close_pages();
  bool has_pages_to_close() const { return has_open_claims_; }
  // Changes whenever a page is opened.
  std::uint64_t openings() const { return openings_; }
  bool is_running_commands() const { return running_commands_ != 0; }

  // Each handles a page fault and opens the page. They return false if this class did not close it.
  bool on_drivers_fault(std::uintptr_t address);
  bool on_hosts_fault(const HostAccess& access);
  // Reports as races the reads that looked like the start of a poll, but were not repeated: those
  // of one thread, or with 0 those of all.
  void report_doubtful_reads(pid_t thread = 0);

 private:
  struct Claim {
    enum class Kind : std::uint8_t { stale, read, write, unmapped };

    Kind kind{};
    Ref<Allocation> memory;  // null for the application's own
    Ref<Task> task;          // null if it is stale or unmapped
    SiteId unmapped_at = no_site;
    ByteRange bytes;
    ByteRange pages;
    bool is_closed = false;
    bool was_exposed = false;     // it was open while the host ran
    bool may_hold_flags = false;  // one read of it proves no mistake
    PossiblePoll poll;
  };

  Claim* add_claim(Claim::Kind kind, Task* task, ByteRange bytes);
  Claim* add_claim(Claim&& added);
  template <typename Predicate>
  void drop_claims(Predicate is_over);
  void open_claim(Claim& claim);
  static void close_claim(Claim& claim);
  static void drop_known_claims();
  static void report(const Claim& claim, const HostAccess& access);
  bool may_be_polled_unseen(Task& task, ByteRange written, bool may_be_flag);
  bool claim_for_kernel(Task& task, const Access& access, const RunResult& result);
  void on_poll(std::uintptr_t address);
  void on_pollable_read(Claim& claim, const HostAccess& access);

  std::vector<Claim> claims_;  // oldest first
  std::vector<std::pair<const Task*, std::shared_ptr<const OldBytes>>> before_running_;
  std::map<const Object*, std::size_t> mappings_;
  std::set<std::pair<const void*, SiteId>> polling_instructions_;
  std::size_t running_commands_ = 0;
  std::uint64_t openings_ = 0;
  bool has_open_claims_ = false;
};

HostPages& host_pages();

// A stack must not be protected: if its function returned early, the signal's own frame would land
// on the closed pages.
bool may_be_on_a_stack(std::uintptr_t address);
// The address that a copy or fill writes, if that is a single host-visible word which the host may
// be polling; otherwise null.
const void* word_written_for_host(const Command& command);
// Whether the launch is given memory whose pages can be protected. Which pages to protect is known
// only once it has run.
bool is_given_fenced_memory(const Launch& launch);

}  // namespace gpumock::core
