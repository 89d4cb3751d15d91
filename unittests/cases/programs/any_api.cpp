// The cases that need no kernel, and so are the same on every API.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <thread>

#include "cases.hpp"
#include "gpu.hpp"

namespace {

using gpu::first;
using gpu::second;

constexpr std::size_t page = 4096;
constexpr std::size_t bytes = 4 * page;

template <void* (*allocate)(std::size_t)>
struct Memory {
  explicit Memory(std::size_t size = bytes) : data(static_cast<char*>(allocate(size))) {}
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory() { gpu::free_memory(data); }

  char* data;
};
using Device = Memory<gpu::allocate_on_device>;

struct Pinned : Memory<gpu::allocate_pinned> {
  explicit Pinned(std::size_t size = bytes) : Memory(size) { std::memset(data, 0, size); }
};

void download_ones(char* to, const Device& through, std::size_t size = bytes) {
  gpu::fill(first, through.data, 1, size);
  gpu::copy(first, to, through.data, size);
}

void await_change(const char& byte) {
  while (__atomic_load_n(&byte, __ATOMIC_ACQUIRE) == 0) continue;
}

void fill_on_second_queue(const Device& memory) {
  gpu::fill(second, memory.data, 2, bytes);
  gpu::wait(second);
  gpu::wait(first);
}

// It downloads data, then a flag, and reads the data once the flag has come.
bool poll_then_read(bool has_bug, std::size_t flag_memory, void (*meanwhile)()) {
  const Device device;
  const Pinned data;
  const Pinned flag(flag_memory);
  download_ones(data.data, device);
  gpu::copy(first, flag.data, device.data, 4);
  meanwhile();
  if (!has_bug) await_change(*flag.data);
  const bool has_arrived = read_once(data.data[page]) == 1;  // poll_then_read
  fill_on_second_queue(device);
  return has_arrived;
}

// The memory held multiples of `step`, so all the same value if that is 0.
bool poll_inside(bool has_bug, std::size_t size, std::size_t offset, std::size_t step) {
  const Device device(size);
  const Pinned host(size);
  for (std::size_t i = 0; i < size; ++i) host.data[i] = static_cast<char>(2 + i * step % 97);
  const char old = host.data[offset];
  download_ones(host.data, device, size);
  while (read_once(host.data[offset]) == old && !has_bug) continue;  // poll_inside
  const bool has_arrived = host.data[offset] == 1;
  fill_on_second_queue(device);
  return has_arrived;
}

char* own_page = nullptr;
volatile std::sig_atomic_t own_faults = 0;

// Like a garbage collector's, it knows one page and dies of any other.
void install_own_handler() {
  struct sigaction action {};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int /*signal*/, siginfo_t* fault, void* /*context*/) {
    if (fault->si_addr != own_page) _exit(3);
    mprotect(own_page, page, PROT_READ);
    own_faults = own_faults + 1;
  };
  sigaction(SIGSEGV, &action, nullptr);
  struct sigaction installed {};
  sigaction(SIGSEGV, nullptr, &installed);
  if (installed.sa_sigaction != action.sa_sigaction) _exit(4);
}

bool own_handler_gets_its_fault() {
  own_page = static_cast<char*>(mmap(nullptr, page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  return read_once(*own_page) == 0 && own_faults == 1;
}

// A small frame is overwritten by the next call, and a large one lies beyond it.
template <std::size_t frame_bytes>
void download_to_a_local(const Device& device, bool waits) {
  char local[frame_bytes];
  std::memset(local, 3, sizeof local);
  download_ones(local, device, 16);  // download_to_a_local
  if (waits) gpu::wait(first);
}

template <std::size_t frame_bytes>
bool return_before_download_ends(bool has_bug) {
  const Device device;
  download_to_a_local<frame_bytes>(device, !has_bug);
  gpu::wait(first);
  return true;
}

std::atomic<bool> was_called = false;

const Cases cases = {
    {"sum_before_download_ends",
     [](bool has_bug) {
       const Device device;
       const Pinned host;
       download_ones(host.data, device);
       if (!has_bug) gpu::wait(first);
       return read_once(host.data[0]) + host.data[2000] == 2;  // sum_before_download_ends
     }},
    {"scalar_before_download_ends",
     [](bool has_bug) {
       const Device device;
       const Pinned host(4);
       download_ones(host.data, device, 4);
       if (!has_bug) gpu::wait(first);
       return read_once(host.data[0]) == 1;  // scalar_before_download_ends
     }},
    {"early_read_and_sudden_exit",
     [](bool has_bug) -> bool {
       const Device device;
       const Pinned host;
       download_ones(host.data, device);
       if (!has_bug) gpu::wait(first);
       read_once(host.data[page]);  // early_read_and_sudden_exit
       _exit(0);
     }},
    {"scalar_read_beside_an_idle_thread",
     [](bool has_bug) {
       std::thread(pause).detach();
       const Device device;
       const Pinned host(4);
       download_ones(host.data, device, 4);
       if (!has_bug) gpu::wait(first);
       return read_once(host.data[0]) == 1;  // scalar_read_beside_an_idle_thread
     }},
    {"source_refilled_too_early",
     [](bool has_bug) {
       const Device device;
       const Pinned host;
       gpu::copy(first, device.data, host.data, bytes);
       const bool may_be_read = read_once(host.data[page]) == 0;
       host.data[page] = has_bug ? 1 : 0;  // source_refilled_too_early
       gpu::wait(first);
       return may_be_read;
     }},
    {"one_byte_of_a_large_source",
     [](bool has_bug) {
       constexpr std::size_t size = std::size_t{5} << 20;
       const Device device(size);
       const Pinned host(size);
       gpu::copy(first, device.data, host.data, size);  // one_byte_of_a_large_source
       gpu::fill(first, host.data, 1, 16);
       if (!has_bug) gpu::wait(first);
       host.data[size / 2 + 777] = 1;
       gpu::wait(first);
       return host.data[15] == 1;
     }},
    {"pinned_read_after_free",
     [](bool has_bug) {
       auto host = std::make_unique<Pinned>();
       const char* data = host->data;
       if (has_bug) host.reset();
       return read_once(data[5]) == 0;  // pinned_read_after_free
     }},
    {"pinned_read_past_its_end",
     [](bool has_bug) {
       const Pinned host(1024);
       return read_once(host.data[has_bug ? 1024 : 1023]) == 0;  // pinned_read_past_its_end
     }},
    {"pinned_written_just_past_its_end",
     [](bool has_bug) {
       const Pinned host(1000);  // pinned_written_just_past_its_end
       host.data[has_bug ? 1000 : 999] = 0;
       return true;
     }},
    {"heap_read_before_download_ends",
     [](bool has_bug) {
       const Device device;
       const std::unique_ptr<char[]> host(new char[bytes]{});
       download_ones(host.get(), device);
       if (!has_bug) gpu::wait(first);
       const char value = read_once(host[2 * page]);  // heap_read_before_download_ends
       gpu::wait(first);
       return value == 1;
     }},
    {"download_into_freed_memory",
     [](bool has_bug) {
       const Device device;
       char* host = new char[bytes];
       download_ones(host, device);
       if (!has_bug) gpu::wait(first);
       delete[] host;  // download_into_freed_memory
       gpu::wait(first);
       return true;
     }},
    {"download_into_a_small_dead_frame", return_before_download_ends<16>},
    {"download_into_a_large_dead_frame", return_before_download_ends<64 * page>},
    {"local_changed_before_download_ends",
     [](bool has_bug) {
       const Device device;
       char local[32] = {};
       download_ones(local, device, 16);  // local_changed_before_download_ends
       gpu::copy(first, local + 8, device.data, 12);
       local[has_bug ? 0 : 31] = 2;
       gpu::wait(first);
       return local[0] + local[19] == 2;
     }},
    {"graph_outlives_its_source",
     [](bool has_bug) {
       const Device device;
       int* shape = new int[64]{};
       gpu::record_copy(device.data, shape, 256);
       if (has_bug) delete[] shape;  // graph_outlives_its_source
       gpu::replay();
       if (!has_bug) delete[] shape;
       return true;
     }},

    {"race_behind_ignored_query",
     [](bool has_bug) {
       const Device device;
       gpu::fill(first, device.data, 1, bytes);
       while (!gpu::is_idle(first) && !has_bug) continue;
       fill_on_second_queue(device);  // race_behind_ignored_query
       return true;
     }},
    {"time_asked_for_once",
     [](bool has_bug) {
       const Device device;
       bool (*const once)(bool) = [](bool /*has_time*/) { return true; };
       bool (*const until_given)(bool) = [](bool has_time) { return has_time; };
       gpu::time_a_fill(device.data, has_bug ? once : until_given);  // time_asked_for_once
       return true;
     }},
    {"race_behind_host_function",
     [](bool has_bug) {
       const Device device;
       gpu::fill(first, device.data, 1, bytes);
       gpu::call_back(first, [] { was_called = true; });
       while (!has_bug && !was_called) std::this_thread::yield();
       fill_on_second_queue(device);  // race_behind_host_function
       return true;
     }},
    {"host_polls_a_copied_word",
     [](bool has_bug) {
       const Device device;
       const Pinned flag;
       gpu::fill(first, device.data, 1, bytes);
       gpu::copy(first, flag.data, device.data, 4);
       if (!has_bug) await_change(*flag.data);
       fill_on_second_queue(device);  // host_polls_a_copied_word
       return true;
     }},
    {"host_polls_the_last_word",
     [](bool has_bug) {
       const Device device;
       const Pinned host;
       download_ones(host.data, device);
       if (!has_bug) await_change(host.data[bytes - 1]);
       return read_once(host.data[page]) == 1;  // host_polls_the_last_word
     }},
    {"host_polls_a_middle_word", [](bool has_bug) { return poll_inside(has_bug, bytes, 5000, 7); }},
    {"host_polls_a_header", [](bool has_bug) { return poll_inside(has_bug, 1 << 20, 8, 7); }},
    {"host_polls_for_a_filler_to_go",
     [](bool has_bug) { return poll_inside(has_bug, 1 << 20, 300'001, 0); }},
    {"host_counts_flags",
     [](bool has_bug) {
       constexpr std::size_t count = 10'000;
       const Device device;
       const Pinned flags(count);
       download_ones(flags.data, device, count);
       for (std::size_t sum = 0; sum != count;) {
         sum = 0;
         for (std::size_t i = 0; i < count; ++i) sum += read_once(flags.data[i]);  // count_flags
         if (has_bug) break;
       }
       fill_on_second_queue(device);
       return true;
     }},
    {"host_polls_again_and_again",
     [](bool has_bug) {
       const Device device;
       const Pinned flag(4);
       for (int round = 0; round < 100; ++round) {
         flag.data[0] = 0;  // host_polls_again_and_again
         download_ones(flag.data, device, 4);
         if (!has_bug || round != 50) await_change(*flag.data);
       }
       return true;
     }},

    // The twins of these would notice if protected pages showed.
    {"flag_on_its_own_page", [](bool has_bug) { return poll_then_read(has_bug, 4, [] {}); }},
    {"flag_among_other_bytes", [](bool has_bug) { return poll_then_read(has_bug, page, [] {}); }},
    {"own_handler_before",
     [](bool has_bug) {
       install_own_handler();
       return poll_then_read(has_bug, 4, [] {}) && own_handler_gets_its_fault();
     }},
    {"own_handler_meanwhile",
     [](bool has_bug) {
       return poll_then_read(has_bug, 4, install_own_handler) && own_handler_gets_its_fault();
     }},
    {"faults_are_blocked",
     [](bool has_bug) {
       sigset_t all;
       sigfillset(&all);
       if (!has_bug) pthread_sigmask(SIG_BLOCK, &all, nullptr);
       return poll_then_read(has_bug, 4, [] {});
     }},
    {"another_thread_polls",
     [](bool has_bug) {
       const Device device;
       const Pinned data;
       const Pinned flag(4);
       std::thread poller([&] { await_change(*flag.data); });
       download_ones(data.data, device);
       if (has_bug) read_once(data.data[page]);  // another_thread_polls
       gpu::copy(first, flag.data, device.data, 4);
       poller.join();
       return read_once(data.data[page]) == 1;
     }},
    {"file_written_from_a_transfer",
     [](bool has_bug) {
       const Device device;
       const Pinned host;
       has_bug ? download_ones(host.data, device) : gpu::copy(first, device.data, host.data, bytes);
       FILE* file = std::tmpfile();
       const bool streams =
           fwrite(host.data, 1, bytes, file) == bytes;  // file_written_from_a_transfer
       const bool writes = write(fileno(file), host.data, bytes) == bytes;
       return std::fclose(file) == 0 && streams && writes;
     }},
    {"file_read_beside_a_transfer",
     [](bool has_bug) {
       constexpr std::size_t used = 2 * page + 100;
       const Device device;
       const Pinned host;
       FILE* file = std::tmpfile();
       std::fputs("text", file);
       std::fflush(file);
       gpu::copy(first, device.data, host.data, used);
       char* text = host.data + (has_bug ? page : used);
       const bool has_read = pread(fileno(file), text, 4, 0) == 4;  // file_read_beside_a_transfer
       gpu::wait(first);
       return std::fclose(file) == 0 && has_read && *text == 't';
     }},
};

}  // namespace

int main(int count, char** arguments) {
  gpu::open();
  const int status = run_case(cases, count, arguments);
  gpu::close();
  return status;
}
