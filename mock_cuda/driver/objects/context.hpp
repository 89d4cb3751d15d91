#pragma once

#include <atomic>
#include <map>
#include <set>

#include "cuda_hip/stream_calls.hpp"
#include "engine/cuda_grid.hpp"
#include "mock_cuda/driver/objects/device.hpp"
#include "mock_cuda/driver/objects/page_heap.hpp"

namespace gpumock::cuda {

class Context : public core::Object {
 public:
  KNOWN_BY(CUcontext, "destroyed", "ctx", CUDA_ERROR_INVALID_CONTEXT);

  // What starts afresh when a primary context revives.
  struct State {
    unsigned long long id = 0;
    unsigned flags = 0;
    int cache_config = 0;
    std::map<int, size_t> limits;        // those that have been set
    std::set<unsigned long long> peers;  // by id
    // The last cuCtxWaitEvent, which all later work follows, and the last cuCtxRecordEvent.
    Ref<core::Task> barrier;
    Ref<core::Task> last_record;
    cuda_hip::Health health;
    std::shared_ptr<engine::DeviceHeap> heap;
    std::uint64_t grids = 0;  // launched so far
  };

  Context(Device& device, bool is_primary);

  Device& device() const { return device_; }
  bool is_primary() const { return device_.primary_context == this; }
  bool is_usable() const override { return is_active_; }
  bool synchronizes_memops() const { return (state.flags & CU_CTX_SYNC_MEMOPS) != 0; }

  // For one that the profile has.
  size_t limit_of(int which) const;

  void activate(unsigned flags);
  // Waits for its work, and destroys all that it contains. Releases the lock meanwhile.
  void shut_down();
  // What must finish for it to be idle.
  core::Tasks work() const;
  // A marker that is on none of its streams, and so holds up none.
  Ref<core::Task> mark(const core::Tasks& after) const;
  // Fails, with no finding, once a command of its has failed and a wait or a poll has noticed.
  Result<> require_health() const { return state.health.require(); }
  // Between tests.
  void recover() {
    state.health.recover(streams);
    kernel_error = 0;
  }
  // These release the lock meanwhile. They fail if it has failed or is gone by the time they end,
  // and a poll also if any task has yet to finish.
  Result<> await(const core::Tasks& tasks);
  Result<> await_work() { return await(work()); }
  Result<> answer_poll(bool are_finished);

  // For an object that the application may destroy after the context, or leave to die with it.
  void add_dependent(Object& object);

  State state;
  // Variables of modules share no page with allocations.
  PageHeap allocation_pages, variable_pages;
  core::StreamFamily streams{stream_codes};
  std::atomic<int> kernel_error = 0;  // the code for the first kernel that has faulted

 private:
  Result<> notice_failures();

  Device& device_;
  bool is_active_ = false;
  std::vector<Ref<Object>> dependents_;
};

// Each fails for a context that has been destroyed.
Result<Context&> current_context();
Result<Context&> current_context_even_if_failed();
Result<Context&> lookup_context(CUcontext handle, const Role& role = Context::role);
Result<Context&> context_or_current(CUcontext handle);
// The top of this thread's stack, destroyed or not.
Result<Context&> top_context();
// For the calls that need no context, but fail if a destroyed one is current.
Result<> require_no_destroyed_context();

Result<> check_context_flags(unsigned flags, unsigned allowed = CU_CTX_FLAGS_MASK);

}  // namespace gpumock::cuda
