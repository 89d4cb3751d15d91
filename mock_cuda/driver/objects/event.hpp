#pragma once

#include "mock_cuda/driver/objects/context.hpp"

namespace gpumock::cuda {

class Event : public core::StreamEvent {
 public:
  KNOWN_BY(CUevent, "destroyed", "hEvent", CUDA_ERROR_INVALID_HANDLE);

  Event(Context& context, unsigned flags)
      : StreamEvent(kind), context_(context), is_timed_((flags & CU_EVENT_DISABLE_TIMING) == 0) {
    add_parent(context);
  }

  Context& context() const { return context_; }
  bool is_timed() const { return is_timed_; }

 private:
  Context& context_;
  bool is_timed_;
};

}  // namespace gpumock::cuda
