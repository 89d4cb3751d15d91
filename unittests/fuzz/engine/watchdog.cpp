#include "unittests/fuzz/engine/watchdog.hpp"

#include <execinfo.h>
#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <cinttypes>
#include <csignal>
#include <cstdio>
#include <fstream>
#include <thread>

#include "unittests/fuzz/engine/caller.hpp"

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::weak]] void __sanitizer_set_death_callback(void (*callback)());

#include "core/os/thread_name.hpp"

namespace gpumock::fuzz {
namespace {

// Short enough that a runaway fill gets only some hundred megabytes past the limit.
constexpr std::chrono::milliseconds check_period{100};
constexpr Word most_threads = 256;
// The fakes' journal is a file in memory, so this cannot be 0.
constexpr rlim_t largest_file = 256 << 20;

std::atomic<Word> most_threads_seen = 0;

[[gnu::no_sanitize_thread]] void print_situation() {
  static std::atomic_flag printed;
  if (printed.test_and_set()) return;
  for (const Caller& caller : all_callers()) caller.print_last_calls();
  dprintf(STDERR_FILENO, "fuzz: seed %" PRIu64 ", round %" PRIu64 "\n", shared().seed,
          shared().round);
}

void on_crash(int signal) {
  std::array<void*, 48> frames{};
  backtrace_symbols_fd(frames.data(), backtrace(frames.data(), frames.size()), STDERR_FILENO);
  print_situation();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

Word process_status(const std::string& key) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(key)) return std::stoull(line.substr(key.size()));
  }
  fail("/proc/self/status has no " + key);
}

void check_resources(const Limits& limits) {
  const Word megabytes = process_status("VmHWM:") / 1024;
  if (megabytes > limits.resident_megabytes) {
    fail(std::to_string(megabytes) + " MB are resident, which is more than --memory allows");
  }
  const Word threads = process_status("Threads:");
  if (threads > most_threads) fail(std::to_string(threads) + " threads are running");
  if (threads > most_threads_seen) most_threads_seen = threads;
}

// It counts its own naps, so that a stopped or starved process is not taken to hang.
[[noreturn]] void watch(Limits limits) {
  // Or each stuck wait would last long, in the hope that this thread will end it.
  pthread_setname_np(pthread_self(), core::driver_thread_name);
  std::chrono::milliseconds standstill{};
  for (Word seen = 0;;) {
    std::this_thread::sleep_for(check_period);
    check_resources(limits);
    const Word now = shared().finished_calls.load(std::memory_order_relaxed);
    standstill = std::exchange(seen, now) == now ? standstill + check_period : standstill.zero();
    if (static_cast<Word>(standstill.count()) / 1000 >= limits.patience_seconds) {
      fail("a hang: no call has returned for " + std::to_string(limits.patience_seconds) + " s");
    }
  }
}

void limit_file_size() {
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  limit.rlim_cur = std::min(limit.rlim_cur, largest_file);
  setrlimit(RLIMIT_FSIZE, &limit);
  std::signal(SIGXFSZ, on_crash);
}

}  // namespace

void fail(const std::string& why) {
  print_situation();
  dprintf(STDERR_FILENO, "fuzz: FAILED: %s\n", why.c_str());
  _exit(1);
}

void start_watchdog(const Limits& limits) {
  std::signal(SIGABRT, on_crash);
  if (__sanitizer_set_death_callback) {
    __sanitizer_set_death_callback(print_situation);
  } else {
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) std::signal(signal, on_crash);
  }
  limit_file_size();
  std::thread(watch, limits).detach();
}

Word peak_thread_count() { return most_threads_seen; }

}  // namespace gpumock::fuzz
