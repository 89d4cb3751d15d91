// Shared memory in which every process of a run records its findings as they happen. It outlives a
// crash or a kill, and leaves no file behind.
#pragma once

#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gpumock::core {

class Journal {
 public:
  // Holds the path by which the processes of a run open its journal.
  static constexpr const char* variable = "GPUMOCK_JOURNAL";

  using Counter = std::atomic<std::uint64_t>;

  struct Counters {
    Counter processes;
    Counter launches;
    Counter launches_without_stand_in;
    Counter bytes_copied;
    Counter peak_device_bytes;  // of the process that held most
    Counter suppressed;
    Counter in_baseline;
    Counter errors_lost;  // for want of room
    Counter injected_faults;
    Counter failed_commands;
    Counter device_losses;
    Counter sanitizer_errors;  // after an injected fault
    Counter faults_under_thread_sanitizer;
    Counter lists_fallible_calls;  // a sweep sets it for its first run

    void reach_peak(std::uint64_t bytes) {
      for (std::uint64_t peak = peak_device_bytes;
           peak < bytes && !peak_device_bytes.compare_exchange_weak(peak, bytes);) {
      }
    }
  };

  struct Entry {
    std::string_view text;
    std::uint64_t count;
    bool is_unseen;
  };

  // Where a text lies.
  struct Extent {
    std::uint32_t offset = 0;
    std::uint32_t size = 0;
  };

  // A journal that other processes can open by path(). Throws std::system_error.
  static Journal create_shared();
  // The run's journal. Outside a run, processes whose variables name the same files share
  // that of the first among their ancestors. Otherwise only this process and its forks see it.
  static Journal open_from_environment();
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal();

  std::string path() const;
  // Whether another program made it: `gpumock run`, or one that executed this program.
  bool is_inherited() const { return origin_ == Origin::inherited; }
  // For a report that many processes write: the status of the one that made the journal, once it
  // has passed that here. In a run, where no process of the program made it, this is `own`.
  std::optional<int> exit_status(std::optional<int> own) const;
  // Whether there is no `gpumock run`, and it falls to this process to close the run.
  bool is_closed_by_this_process() const;
  Counters& counters() const;
  // It needs the machine's lock.
  void count_call() const;
  void add_calls(std::uint64_t count) const;
  std::uint64_t calls() const;
  // For a forked child, which would count in its parent's place.
  void forget_own_counter() const { own_calls_ = nullptr; }

  // Returns the entry's count, which starts at 0; null if there is no room.
  Counter* append(std::string_view text) const;
  // For the entry with that count: whether its text has yet to reach the user. A signal handler may
  // call these two.
  void set_unseen(const Counter* count, bool is_unseen) const;
  // Whether it leads where standard error did when the journal was made.
  bool is_first_standard_error(int descriptor) const;
  // A text that is no entry, for entries to refer to. The extent is empty if there is no room.
  Extent store(std::string_view text) const;
  // Those whose count is not 0. Their texts last until the next call of this or of the two above.
  std::vector<Entry> entries() const;
  // The texts of the entries from number `first` on, whatever their counts. One that is still being
  // written is empty.
  std::vector<std::string_view> texts_from(std::size_t first) const;
  // Empty unless it was stored before entries() was called.
  std::string_view text_at(Extent extent) const;

 private:
  struct Header;
  enum class Origin : std::uint8_t {
    inherited,
    run,            // made for a program that is yet to start
    named_process,  // made by the program, and found by its descendants
    lone_process,
  };

  Journal(int file, Origin origin);
  bool map_texts_up_to(std::uint64_t end) const;
  // Returns how many there are.
  std::size_t map_texts_of_records() const;

  Header* header_;
  mutable Counter* own_calls_ = nullptr;
  // Only what is in use is mapped, since `ulimit -v` counts addresses.
  mutable std::span<char> texts_;
  std::uint64_t text_capacity_;
  int file_;
  Origin origin_;
  pid_t holder_ = getpid();  // of the file; a fork may close its copy
};

// This process's journal. If there can be none, the process ends with a message and status 2.
const Journal& journal();
// For a forked child whose findings are not its parent's concern. `other` must last.
void switch_journal(const Journal& other);

}  // namespace gpumock::core
