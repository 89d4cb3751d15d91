// Protects the pages of host-visible memory that the host must not touch: those that a command uses
// until the host knows that it has finished, and those that have been unmapped. A page is left
// alone if any of its allocated bytes is the host's. So a correct program faults only if it polls.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "core/sim/allocation.hpp"
#include "core/sim/kernel_runner.hpp"

namespace gpumock::core {

class HostPages {
 public:
  // Nothing that the host has yet to do stands before the command any more.
  void on_release(const Command& command, Task& task);
  // Around running it. The second returns whether it has written a word that the host may be
  // polling unseen, so that the host must be taken to know of it.
  void begin_run(const Command& command, Task& task);
  bool end_run(const Command& command, Task& task, const RunResult& result);
  // In place of those two.
  void on_cancel(const Task& task);

  // In the call that maps or unmaps it. With no mapping left, the host must not touch it.
  void on_map(Allocation& memory);
  void on_unmap(Allocation& memory);
  // For memory that is freed.
  void forget(const void* address, std::size_t size);
  void forget(const Allocation& memory);
  // At the end of a test or a process.
  void forget_all();
  // In a forked child, where their threads do not exist.
  void forget_running_commands() { running_commands_ = 0; }
  // For what the driver is about to touch, until the call ends.
  void open(const void* address, std::size_t size);

  // Before the application goes on.
  void close_pages();
  bool has_pages_to_close() const { return has_open_claims_; }
  // Changes whenever a page is opened.
  std::uint64_t openings() const { return openings_; }
  bool is_running_commands() const { return running_commands_ != 0; }

  struct HostAccess {
    std::uintptr_t address = 0;
    const void* instruction = nullptr;
    bool writes = false;
    SiteId site = no_site;
  };
  // Each opens the page. They return false if it was not closed here.
  bool on_drivers_fault(std::uintptr_t address);
  bool on_hosts_fault(const HostAccess& access);
  // The reads that might have begun a poll have not, since the program ends.
  void report_doubtful_reads();

 private:
  // The host can poll a write of up to this size, or else its last word.
  static constexpr std::size_t most_polled_bytes = 64;

  // What the end of a write held before, to be shown to a host that may be polling it.
  struct OldBytes {
    ByteRange range;
    std::array<std::byte, most_polled_bytes> bytes{};
  };

  struct Claim {
    enum class Kind : std::uint8_t { read, write, unmapped };

    Kind kind{};
    Ref<Allocation> memory;  // null for the application's own
    Ref<Task> task;          // null if it is unmapped
    SiteId unmapped_at = no_site;
    ByteRange bytes;
    ByteRange pages;
    bool is_closed = false;
    bool was_exposed = false;     // it was open while the host ran
    bool may_hold_flags = false;  // anywhere, so that `old` may lack them
    OldBytes old;
    std::optional<OldBytes> newer;  // while the memory shows `old`
    std::vector<HostAccess> doubtful_reads;
  };

  Claim* add_claim(Claim::Kind kind, Task* task, ByteRange bytes);
  Claim* add_claim(Claim&& added);
  template <typename Predicate>
  void drop_claims(Predicate is_over);
  void open_claim(Claim& claim);
  static void close_claim(Claim& claim);
  static void drop_known_claims();
  static void show_newest_bytes(Claim& claim);
  static void report(const Claim& claim, const HostAccess& access);
  bool may_be_polled_unseen(Task& task, ByteRange written, bool is_one_of_few);
  bool claim_for_kernel(Task& task, const Access& access, const RunResult& result);
  void on_poll(std::uintptr_t address);
  void on_pollable_read(Claim& claim, const HostAccess& access);

  std::vector<Claim> claims_;  // oldest first
  std::vector<std::pair<const Task*, OldBytes>> before_running_;
  std::map<const Object*, std::size_t> mappings_;
  std::vector<const void*> polling_instructions_;
  std::size_t running_commands_ = 0;
  std::uint64_t openings_ = 0;
  bool has_open_claims_ = false;
};

HostPages& host_pages();

// Null unless it writes just one word that the host can see, and so may be polling.
const void* word_written_for_host(const Command& command);
// Whether it is a launch whose pages are known only once it has run.
bool is_given_fenced_memory(const Launch& launch);

}  // namespace gpumock::core
