// Shared memory in which every process of a run records its findings as they happen. It outlives a
// crash or a kill, and leaves no file behind.
#pragma once

#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <optional>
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
    Counter suppressed;
    Counter errors_lost;  // for want of room
    Counter injected_faults;
    Counter failed_commands;
    Counter device_losses;
    Counter sanitizer_errors;  // after an injected fault
    Counter faults_under_thread_sanitizer;
    Counter lists_fallible_calls;  // a sweep sets it for its first run
  };

  struct Entry {
    std::string_view text;
    std::uint64_t count;
  };

  // A journal that other processes can open by path(). Throws std::system_error.
  static Journal create_shared();
  // The run's journal. Outside a run, processes whose variables name the same report or trace share
  // that of the first among their ancestors. Otherwise only this process and its forks see it.
  static Journal open_from_environment();

  // Nothing may use it or a copy afterwards.
  void close() const;

  std::string path() const;
  // Whether another program made it: `gpumock run`, or one that executed this program.
  bool is_inherited() const { return is_inherited_; }
  // For a report that many processes write: the status of the one that made the journal, once it
  // has passed that here. In a run, where no process of the program made it, this is `own`.
  std::optional<int> exit_status(std::optional<int> own) const;
  Counters& counters() const;
  // It needs the machine's lock.
  void count_call() const;
  std::uint64_t calls() const;
  // For a forked child, which would count in its parent's place.
  void forget_own_counter() const { own_calls_ = nullptr; }
  // Returns the entry's count, which starts at 0; null if there is no room.
  Counter* append(std::string_view text) const;
  // Those whose count is not 0.
  std::vector<Entry> entries() const;

 private:
  struct Header;
  struct Record;

  Journal(void* memory, int file, bool is_inherited = false)
      : header_(static_cast<Header*>(memory)), file_(file), is_inherited_(is_inherited) {}

  static Journal create(const char* name);
  static std::optional<Journal> join(const std::string& path, int inherited_file);

  Header* header_;
  mutable Counter* own_calls_ = nullptr;
  int file_;
  bool is_inherited_;
  pid_t holder_ = getpid();  // of the file; a fork may close its copy
};

// This process's journal.
const Journal& journal();
// For a forked child whose findings are not its parent's concern.
void switch_journal(const Journal& other);

}  // namespace gpumock::core
