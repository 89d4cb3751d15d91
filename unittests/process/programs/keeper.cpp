// Ends with one allocation of `size` bytes left, in the way that its argument names.
#include <sys/mman.h>
#include <unistd.h>

#include <latch>
#include <list>
#include <map>
#include <string>
#include <thread>
#include <vector>

extern "C" {
#include "unittests/sanitizers/programs/gpu.h"
}

namespace {

constexpr std::size_t size = 4096;

Gpu* gpu = nullptr;
void* volatile in_static = nullptr;
thread_local void* volatile in_thread_local = nullptr;

struct Holder {
  void* padding[3] = {};  // beyond the words that free() overwrites
  Holder* next = nullptr;
  void* volatile memory = nullptr;
};

[[gnu::noinline]] void* allocate() { return gpu_allocate(gpu, size); }

[[gnu::noinline]] void hold_in(Holder& holder) { holder.memory = allocate(); }

void keep_on_heap(std::size_t holders) {
  auto* all = new Holder[holders];
  hold_in(all[holders - 1]);
  in_static = all;
}

// The static still points to the block.
void lose_with_freed_block(std::size_t holders, int freed_before) {
  std::vector<Holder*> others(freed_before);
  for (Holder*& other : others) other = new Holder[holders];
  keep_on_heap(holders);
  for (const Holder* other : others) delete[] other;
  delete[] static_cast<Holder*>(in_static);
}

template <typename Body>
void on_thread_that_stays(Body body) {
  static std::latch is_ready(1);
  std::thread([body] { body([] { is_ready.count_down(); }); }).detach();
  is_ready.wait();
}

[[noreturn]] void sleep_for_ever() {
  while (true) pause();
}

// Deeper than the frames of a later sleep.
[[gnu::noinline]] void lose_in_deep_frame() {
  Holder holders[100];
  hold_in(holders[0]);
}

const std::map<std::string, void (*)()> endings{
    {"kept in a static", [] { in_static = allocate(); }},
    {"kept in a thread-local", [] { in_thread_local = allocate(); }},
    {"kept in a singleton", [] { keep_on_heap(1); }},
    {"kept in a large block", [] { keep_on_heap(100'000); }},
    {"kept in a static container",
     [] {
       static std::map<int, std::list<std::vector<void*>>> pool;
       pool[1].push_back({allocate()});
     }},
    {"kept behind a pointer into a block",
     [] {
       keep_on_heap(2);
       in_static = static_cast<Holder*>(in_static) + 1;
     }},
    {"kept on a finished thread's heap", [] { std::thread(keep_on_heap, 1).join(); }},
    {"kept in a live frame",
     [] {
       Holder holder;
       hold_in(holder);
       std::exit(0);
     }},
    {"kept in a live frame while another thread exits",
     [] {
       Holder holder;
       hold_in(holder);
       std::thread(std::exit, 0).join();
     }},
    {"kept by a sleeping thread",
     [] {
       on_thread_that_stays([](auto announce) {
         Holder holder;
         hold_in(holder);
         announce();
         sleep_for_ever();
       });
     }},
    {"kept by a busy thread",
     [] {
       on_thread_that_stays([](auto announce) {
         Holder holder;
         hold_in(holder);
         announce();
         while (holder.memory) std::vector<char>(1 << 20).back() = 1;
       });
     }},
    {"kept in another thread's thread-local",
     [] {
       on_thread_that_stays([](auto announce) {
         in_thread_local = allocate();
         announce();
         sleep_for_ever();
       });
     }},
    {"kept by an exit handler", [] { std::atexit([] { in_static = allocate(); }); }},

    {"lost at once", [] { allocate(); }},
    {"lost by overwriting",
     [] {
       in_static = allocate();
       in_static = nullptr;
     }},
    {"lost with its singleton",
     [] {
       keep_on_heap(1);
       in_static = nullptr;
     }},
    {"lost in a cycle",
     [] {
       auto* holder = new Holder;
       holder->next = holder;
       hold_in(*holder);
     }},
    {"lost with a block in the thread's cache", [] { lose_with_freed_block(1, 0); }},
    {"lost with a block in a fast bin", [] { lose_with_freed_block(1, 10); }},
    {"lost with a block in a bin", [] { lose_with_freed_block(100, 0); }},
    {"lost with a large block", [] { lose_with_freed_block(100'000, 0); }},
    {"lost with a finished thread's block",
     [] { std::thread(lose_with_freed_block, 1, 0).join(); }},
    {"lost with a frame before exit",
     [] {
       lose_in_deep_frame();
       std::exit(0);
     }},
    {"lost with a frame of a sleeping thread",
     [] {
       on_thread_that_stays([](auto announce) {
         lose_in_deep_frame();
         announce();
         sleep_for_ever();
       });
     }},
    {"lost after a copy",
     [] {
       static char bytes[size];
       gpu_copy(gpu, allocate(), bytes, size);
       gpu_call_back(
           gpu, [](void* /*data*/) {}, nullptr);
       gpu_wait(gpu);
     }},
    {"lost before blocks are reused and not cleared",
     [] {
       static char bytes[size];
       static std::vector<std::string> texts(100);
       void* memory = allocate();
       for (int copy = 0; copy < 100; ++copy) gpu_copy(gpu, memory, bytes, size);
       gpu_call_back(
           gpu, [](void* /*data*/) {}, nullptr);
       gpu_wait(gpu);
       for (std::size_t i = 0; i < texts.size(); ++i) texts[i].reserve(16 * (i % 20 + 1));
     }},
    {"lost beside a pointer to a forbidden page",
     [] {
       allocate();
       in_static = mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
     }},
    {"lost by an exit handler", [] { std::atexit([] { allocate(); }); }},
};

}  // namespace

int main(int argc, char** argv) {
  if (argc == 1) {
    for (const auto& [name, ending] : endings) std::puts(name.c_str());
    return 0;
  }
  gpu = gpu_open();
  endings.at(argv[1])();
}
