#pragma once

#include "mock_cuda/driver/objects/context.hpp"

namespace gpumock::cuda {

class Event : public core::StreamEvent {
 public:
  KNOWN_BY(CUevent, "destroyed", "hEvent", CUDA_ERROR_INVALID_HANDLE);

  Event(Context& context, unsigned flags) : StreamEvent(kind), context_(context), flags_(flags) {
    add_parent(context);
  }

  Context& context() const { return context_; }
  bool is_timed() const { return (flags_ & CU_EVENT_DISABLE_TIMING) == 0; }
  bool is_exportable() const { return (flags_ & CU_EVENT_INTERPROCESS) != 0; }

 private:
  Context& context_;
  unsigned flags_;
};

}  // namespace gpumock::cuda
