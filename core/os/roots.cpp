#include "core/os/roots.hpp"

#include <link.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>

#include "core/os/libraries.hpp"
#include "core/os/thread_name.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

// By their numbers in DWARF.
#ifdef __aarch64__
constexpr std::array callee_saved_registers{19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29};
#else
constexpr std::array callee_saved_registers{3, 6, 12, 13, 14, 15};
#endif

// These keep no GPU object for a program. But they point to free blocks, and to buffers that they
// have not cleared.
constexpr std::array rootless_libraries{
    "libc.so", "libc-",         "ld-",        "libstdc++",   "libc++",  "libgcc_s",     "libunwind",
    "libasan", "libtsan",       "libubsan",   "libclang_rt", "libLLVM", "libclang-cpp", "libdw",
    "libelf",  "libgpumock.so", "libcudart.", "libcublas",   "libcudnn"};

// The thread-local variables of what came with the program lie within this of the thread's record.
constexpr std::ptrdiff_t furthest_thread_locals = std::ptrdiff_t{2} << 20;
constexpr int looks_at_running_thread = 5;

struct LibraryData {
  std::vector<MemorySpan> statics;
  MemorySpan thread_locals;  // this thread's
  const void* inside = nullptr;
};

std::vector<LibraryData> data_of_libraries() {
  std::vector<LibraryData> libraries;
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t /*size*/, void* all) {
        LibraryData& library = static_cast<std::vector<LibraryData>*>(all)->emplace_back();
        for (const auto& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
          const std::uintptr_t start = info->dlpi_addr + segment.p_vaddr;
          if (segment.p_type == PT_LOAD) {
            library.inside = reinterpret_cast<const void*>(start);
            if (segment.p_flags & PF_W) library.statics.push_back({start, start + segment.p_memsz});
          } else if (segment.p_type == PT_TLS && info->dlpi_tls_data) {
            library.thread_locals = MemorySpan::of(
                {static_cast<const std::byte*>(info->dlpi_tls_data), segment.p_memsz});
          }
        }
        return 0;
      },
      &libraries);
  return libraries;
}

bool has_roots(const LibraryData& data) {
  const Library* library = locate_code(data.inside).library;
  return library && !library->is_driver_side &&
         std::ranges::none_of(rootless_libraries, [&](const char* name) {
           return base_name(library->path).starts_with(name);
         });
}

// The same field of each thread's record, which glibc keeps at the top of its stack; or 0.
std::uintptr_t record_of_thread(pid_t thread) {
  std::uintptr_t field = 0;
  std::size_t size = 0;
  syscall(SYS_get_robust_list, thread, &field, &size);
  return field;
}

// The system tells it only while the thread is blocked; else 0. A signal would tell it at any time,
// but would end that thread's sleep or wait.
std::uintptr_t stack_pointer_of(const std::filesystem::path& task) {
  for (int look = 0; look < looks_at_running_thread; ++look) {
    std::ifstream call(task / "syscall");
    std::vector<std::string> words;
    for (std::string word; call >> word;) words.push_back(word);
    if (words.size() >= 3) return std::strtoull(words[words.size() - 2].c_str(), nullptr, 16);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return 0;
}

class RootFinder {
 public:
  explicit RootFinder(const WritableMemory& memory) : memory_(memory) {
    for (const LibraryData& library : data_of_libraries()) add_library(library);
  }

  void add_frames(std::uintptr_t stack_pointer, std::uintptr_t record) {
    MemorySpan frames{stack_pointer, memory_.mapping_at(stack_pointer).end};
    if (frames.end == 0) return;
    if (frames.contains(record)) frames.end = record - bytes_below_record_;
    if (frames.begin < frames.end) roots_.push_back(frames);
  }

  void add_other_thread(pid_t thread, const std::filesystem::path& task) {
    std::string name;
    std::getline(std::ifstream(task / "comm"), name);
    // The others are those of NVIDIA's driver.
    if (name == driver_thread_name || name.starts_with("cuda0") || name == "cuda-EvtHandlr") return;
    const std::uintptr_t record = record_of_thread(thread);
    std::uintptr_t stack_pointer = stack_pointer_of(task);
    if (stack_pointer == 0) {
      // The auxiliary vector's random bytes are on the first thread's stack.
      stack_pointer = memory_.mapping_at(thread == getpid() ? getauxval(AT_RANDOM) : record).begin;
    }
    add_frames(stack_pointer, record);
    if (record == 0) return;
    for (const MemorySpan& own : thread_locals_by_record_) {
      roots_.push_back({own.begin - own_record_ + record, own.end - own_record_ + record});
    }
  }

  std::vector<MemorySpan> take() { return std::move(roots_); }

 private:
  void add_library(const LibraryData& library) {
    const auto below = static_cast<std::ptrdiff_t>(own_record_ - library.thread_locals.begin);
    const bool is_by_record = std::abs(below) < furthest_thread_locals &&
                              memory_.mapping_at(own_record_).contains(library.thread_locals.begin);
    if (is_by_record) bytes_below_record_ = std::max(bytes_below_record_, below);
    if (!has_roots(library)) return;
    roots_.insert(roots_.end(), library.statics.begin(), library.statics.end());
    roots_.push_back(library.thread_locals);
    if (is_by_record) thread_locals_by_record_.push_back(library.thread_locals);
  }

  const WritableMemory& memory_;
  const std::uintptr_t own_record_ = record_of_thread(0);
  std::ptrdiff_t bytes_below_record_ = 0;
  std::vector<MemorySpan> thread_locals_by_record_;
  std::vector<MemorySpan> roots_;
};

}  // namespace

std::optional<CallerState> caller_of(const void* function) {
  struct Walk {
    const void* function;
    bool has_passed_it = false;
    std::optional<CallerState> caller;
  } walk{function};
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* data) {
        auto& [callee, has_passed_it, caller] = *static_cast<Walk*>(data);
        if (!has_passed_it) {
          has_passed_it = _Unwind_GetRegionStart(frame) == reinterpret_cast<std::uintptr_t>(callee);
          return _URC_NO_REASON;
        }
        caller = {_Unwind_GetCFA(frame)};
        for (const int number : callee_saved_registers) {
          caller->registers.push_back(_Unwind_GetGR(frame, number));
        }
        return _URC_END_OF_STACK;
      },
      &walk);
  return walk.caller;
}

std::vector<MemorySpan> application_roots(const CallerState& caller, const WritableMemory& memory) {
  RootFinder finder(memory);
  finder.add_frames(caller.stack_pointer, record_of_thread(0));
  std::error_code error;
  for (std::filesystem::directory_iterator task("/proc/self/task", error), end;
       !error && task != end; task.increment(error)) {
    const pid_t thread = std::stoi(task->path().filename());
    if (thread != gettid()) finder.add_other_thread(thread, task->path());
  }
  std::vector<MemorySpan> roots = finder.take();
  roots.push_back(MemorySpan::of(std::as_bytes(std::span(caller.registers))));
  return roots;
}

}  // namespace gpumock::core
