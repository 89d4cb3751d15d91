// How allocations change what cuMemGetInfo calls free. Nothing else may use the GPU meanwhile.
#include <random>

#include "support/fixture.hpp"

namespace conformance::free_memory {

constexpr size_t KiB = 1024;

static size_t free_at_start;

static size_t free_bytes() {
  size_t bytes = 0;
  cuMemGetInfo(&bytes, nullptr);
  return bytes;
}

static void start() {
  cuInit(0);
  new_context();
  free_at_start = free_bytes();
}

static std::string taken() {
  return show(static_cast<long>(free_at_start - free_bytes()) / static_cast<long>(KiB)) + " KiB";
}

CASE(one_allocation) {
  start();
  EACH(size_t, size, 1, 512, 513, MiB - 1, MiB, MiB + 1, 2 * MiB - 1, 2 * MiB, 2 * MiB + 1, 3 * MiB,
       5 * MiB + 1, 64 * MiB + 1, 1024 * MiB) {
    const CUdeviceptr memory = new_memory(size);
    OBSERVE("allocated", taken());
    cuMemFree(memory);
    OBSERVE("freed", taken());
  }
}

CASE(equal_allocations) {
  start();
  EACH(size_t, size, 1, 513, 4 * KiB, 100 * KiB, 600 * KiB, 700 * KiB, MiB, MiB + 1, 3 * MiB) {
    std::vector<CUdeviceptr> all;
    const auto count_until_more_is_taken = [&] {
      const size_t before = free_bytes();
      const size_t first = all.size();
      while (free_bytes() == before) all.push_back(new_memory(size));
      return show(all.size() - first) + ", " + taken();
    };
    RANGE(step, 1, 3) SEE(count_until_more_is_taken());
    for (const CUdeviceptr memory : all) cuMemFree(memory);
    OBSERVE("freed", taken());
  }
}

CASE(small_beside_large) {
  start();
  EACH(size_t, large, MiB + 1, MiB + 512 * KiB, 2 * MiB + 1, 3 * MiB, 9 * MiB) {
    EACH(size_t, small, 512, 512 * KiB, MiB, MiB + 512 * KiB) {
      const CUdeviceptr first = new_memory(large);
      const CUdeviceptr second = new_memory(small);
      OBSERVE("both", taken());
      cuMemFree(first);
      OBSERVE("the small one", taken());
      cuMemFree(second);
    }
  }
}

CASE(other_kinds_of_memory) {
  start();
  CUdeviceptr memory = 0;
  cuMemAllocManaged(&memory, 8 * MiB, CU_MEM_ATTACH_GLOBAL);
  OBSERVE("managed, untouched", taken());
  cuMemFree(memory);
  void* on_host_side = nullptr;
  cuMemAllocHost(&on_host_side, 8 * MiB);
  OBSERVE("pinned", taken());
  cuMemFreeHost(on_host_side);
  size_t pitch = 0;
  cuMemAllocPitch(&memory, &pitch, 1025, 2048, 4);
  OBSERVE("pitched", taken());
  cuMemFree(memory);
  EACH(size_t, size, 1, 32 * MiB, 33 * MiB) {
    memory = new_pooled(nullptr, size);
    cuStreamSynchronize(nullptr);
    OBSERVE("pooled", taken());
    cuMemFreeAsync(memory, nullptr);
    OBSERVE("freed in stream order", taken());
    cuStreamSynchronize(nullptr);
    OBSERVE("waited for", taken());
  }
}

CASE(variables_of_modules) {
  start();
  const auto load_variable_of = [](size_t size) {
    CUmodule module = nullptr;
    cuModuleLoadData(&module,
                     ptx(".visible .global .align 4 .b8 bytes[" + show(size) + "];").c_str());
    return taken();
  };
  EACH(size_t, size, 4, 4, MiB, MiB, 3 * MiB) SEE(load_variable_of(size));
  new_memory(512);
  OBSERVE("and an allocation", taken());
}

CASE(contexts_share_no_pages) {
  start();
  CUcontext second = new_context();
  free_at_start = free_bytes();
  new_memory(512);
  OBSERVE("in the second", taken());
  cuCtxPopCurrent(nullptr);
  new_memory(512);
  OBSERVE("in both", taken());
  cuCtxDestroy(second);
}

// Each line has the MiB that are taken after each of 100 allocations and frees.
CASE(random_allocations) {
  start();
  RANGE(seed, 1, 24) {
    std::mt19937 random(seed);
    std::vector<CUdeviceptr> live;
    std::string line;
    for (int step = 0; step < 100; ++step) {
      if (live.empty() || random() % 5 < 3) {
        const size_t limit = size_t{256} * KiB << random() % (2 + seed % 5);
        live.push_back(new_memory(1 + random() % limit));
      } else {
        std::swap(live[random() % live.size()], live.back());
        cuMemFree(live.back());
        live.pop_back();
      }
      line += show((free_at_start - free_bytes()) / MiB) + " ";
    }
    for (const CUdeviceptr memory : live) cuMemFree(memory);
    OBSERVE("taken", line + "then " + taken());
  }
}

}  // namespace conformance::free_memory
