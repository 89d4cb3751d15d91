#include "core/os/threads.hpp"

#include <fmt/core.h>
#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <string>
#include <thread>

#include "core/os/memory_limits.hpp"
#include "core/os/sanitizers.hpp"

namespace gpumock::core {
namespace {

const pid_t loading_process = getpid();

// ThreadSanitizer starts a thread of its own along with the program's second. A fork may lose it.
std::size_t without_sanitizers_thread(std::size_t threads) {
  const bool has_one = has_thread_sanitizer() && threads > 1 && getpid() == loading_process;
  return has_one ? threads - 1 : threads;
}

}  // namespace

void start_detached_thread(std::function<void()> body) {
  sigset_t blocked;
  sigset_t previous;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) sigdelset(&blocked, fault);
  pthread_sigmask(SIG_BLOCK, &blocked, &previous);
  try {
    std::thread([body = std::move(body)] {
      pthread_setname_np(pthread_self(), "gpumock");
      body();
    }).detach();
  } catch (const std::exception&) {
    die_for_want_of("another thread");
  }
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
}

std::size_t thread_count() {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("Threads:"))
      return without_sanitizers_thread(std::stoul(line.substr(line.find(':') + 1)));
  }
  return SIZE_MAX;
}

SystemThread SystemThread::current() {
  SystemThread thread{gettid()};
  pthread_getcpuclockid(pthread_self(), &thread.clock);
  return thread;
}

std::chrono::nanoseconds SystemThread::cpu_time() const {
  timespec time{};
  if (id != 0) clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

bool SystemThread::is_asleep() const {
  if (id == 0) return false;
  std::string status;
  std::getline(std::ifstream(fmt::format("/proc/self/task/{}/stat", id)), status);
  return status.empty() || status.compare(status.rfind(')'), 3, ") S") == 0;
}

}  // namespace gpumock::core
