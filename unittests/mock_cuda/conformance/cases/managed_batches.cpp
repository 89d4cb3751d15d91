// Batches of prefetches and discards.
#include "support/graph_tools.hpp"

namespace conformance::managed_batches {

CASE(prefetch_batches) {
  set_up();
  struct Batch {
    CUdeviceptr pointers[2] = {new_managed(), new_managed()};
    size_t sizes[2] = {usual_size, usual_size};
    size_t count = 2;
    CUmemLocation locations[2] = {on_device, on_host};
    size_t firsts[2] = {0, 1};
    size_t location_count = 2;
    unsigned long long flags = 0;
    CUstream stream = s;
  };
  const auto submit = [](Batch& p) {
    SEE(cuMemPrefetchBatchAsync(p.pointers, p.sizes, p.count, p.locations, p.firsts,
                                p.location_count, p.flags, p.stream));
    SEE(cuMemDiscardBatchAsync(p.pointers, p.sizes, p.count, p.flags, p.stream));
    SEE(cuMemDiscardAndPrefetchBatchAsync(p.pointers, p.sizes, p.count, p.locations, p.firsts,
                                          p.location_count, p.flags, p.stream));
  };
  Batch base;
  vary(base,
       {CHANGE(), CHANGE(p.count = 0), CHANGE(p.count = 1), CHANGE(p.location_count = 0),
        CHANGE(p.location_count = 1), CHANGE(p.firsts[0] = 1), CHANGE(p.firsts[1] = 0),
        CHANGE(p.firsts[1] = 2), CHANGE(p.flags = 1), CHANGE(p.stream = nullptr),
        CHANGE(p.stream = CU_STREAM_PER_THREAD), CHANGE(p.pointers[1] = 0),
        CHANGE(p.pointers[1] = d), CHANGE(p.sizes[1] = 0), CHANGE(p.sizes[1] = 8 * MiB),
        CHANGE(p.locations[0].id = 99), CHANGE(p.locations[0].type = raw{0})},
       submit);
  cuStreamBeginCapture(s, RELAXED);
  submit(base);
  SEE(end_capture(s));
}

}  // namespace conformance::managed_batches
