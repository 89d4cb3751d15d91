#include "core/os/threads.hpp"

#include <fmt/core.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <exception>
#include <filesystem>
#include <fstream>
#include <latch>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "core/os/memory_limits.hpp"
#include "core/os/sanitizers.hpp"
#include "core/os/thread_name.hpp"

namespace gpumock::core {
namespace {

const pid_t loading_process = getpid();

// ThreadSanitizer starts a thread of its own along with the program's second. A fork may lose it.
std::size_t without_sanitizers_thread(std::size_t threads) {
  const bool has_one = has_thread_sanitizer() && threads > 1 && getpid() == loading_process;
  return has_one ? threads - 1 : threads;
}

// New threads inherit the mask.
class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t blocked;
    sigfillset(&blocked);
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) sigdelset(&blocked, fault);
    pthread_sigmask(SIG_BLOCK, &blocked, &previous_);
  }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

 private:
  sigset_t previous_;
};

// 0 on a stack that is not the thread's own, such as a fiber's.
std::size_t stack_left() {
  const auto frame = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  return own_stack().contains(frame) ? frame - own_stack().begin : 0;
}

std::optional<std::size_t> process_status(std::string_view field) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(field)) return std::stoul(line.substr(field.size()));
  }
  return std::nullopt;
}

bool waits_for_another_thread(const std::filesystem::path& thread) {
  std::ifstream call(thread / "syscall");
  long number = -1;
  std::uint64_t word = 0;
  std::uint64_t operation = 0;
  std::uint64_t value = 0;
  std::uint64_t time_out = 1;
  call >> number >> std::hex >> word >> operation >> value >> time_out;
  return call && number == SYS_futex && time_out == 0;
}

}  // namespace

void start_detached_thread(std::function<void()> body) {
  const SignalsBlocked blocked;
  try {
    std::thread thread(std::move(body));
    // It may not get a processor for long. Until it had its name, it would pass for the program's,
    // and what an earlier thread left on its stack would make a lost object look kept.
    pthread_setname_np(thread.native_handle(), driver_thread_name);
    thread.detach();
  } catch (const std::exception&) {
    die_for_want_of("another thread");
  }
}

bool run_side_by_side(std::size_t count, const std::function<void(std::size_t)>& body) {
  std::latch all_started(1);
  bool has_threads = true;
  std::vector<std::jthread> threads;
  try {
    const SignalsBlocked blocked;
    for (std::size_t index = 1; index < count; ++index) {
      threads.emplace_back([&, index] {
        all_started.wait();
        if (has_threads) body(index);
      });
    }
  } catch (const std::exception&) {
    has_threads = false;
  }
  all_started.count_down();
  if (has_threads) body(0);
  return has_threads;
}

MemorySpan own_stack() {
  [[gnu::tls_model("initial-exec")]] static constinit thread_local MemorySpan stack;
  if (pthread_attr_t attributes;
      stack.end == 0 && pthread_getattr_np(pthread_self(), &attributes) == 0) {
    void* lowest = nullptr;
    std::size_t size = 0;
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
    stack = MemorySpan::of({static_cast<const std::byte*>(lowest), size});
  }
  return stack;
}

void run_with_stack(std::size_t bytes, const std::function<void()>& body) {
  if (stack_left() >= bytes) return body();
  struct Errand {
    const std::function<void()>& body;
    std::exception_ptr thrown;
  } errand{body};
  const auto start = [](void* given) -> void* {
    auto& [work, thrown] = *static_cast<Errand*>(given);
    try {
      work();
    } catch (...) {
      thrown = std::current_exception();
    }
    return nullptr;
  };
  // A thread's own variables take some of its stack, and a sanitizer's take much.
  constexpr std::size_t reserve = std::size_t{2} << 20;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, bytes + reserve);
  pthread_t thread{};
  const int error = (SignalsBlocked(), pthread_create(&thread, &attributes, start, &errand));
  pthread_attr_destroy(&attributes);
  if (error != 0) throw std::bad_alloc();
  pthread_join(thread, nullptr);
  if (errand.thrown) std::rethrow_exception(errand.thrown);
}

std::size_t usable_processors() {
  cpu_set_t processors;
  return sched_getaffinity(0, sizeof processors, &processors) == 0 ? CPU_COUNT(&processors) : 1;
}

std::size_t thread_count() {
  const auto threads = process_status("Threads:");
  return threads ? without_sanitizers_thread(*threads) : SIZE_MAX;
}

bool may_another_thread_act(std::span<const pid_t> except) {
  std::size_t acting = 0;
  std::error_code error;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", error)) {
    std::string name;
    std::getline(std::ifstream(thread.path() / "comm"), name);
    if (!name.empty() && name != driver_thread_name &&
        std::ranges::count(except, std::stoi(thread.path().filename())) == 0 &&
        !waits_for_another_thread(thread.path()))
      ++acting;
  }
  return without_sanitizers_thread(acting + 1) > 1;
}

bool has_debugger() { return process_status("TracerPid:").value_or(0) != 0; }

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
