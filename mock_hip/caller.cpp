#include "mock_hip/caller.hpp"

#include <utility>

namespace gpumock::hip {
namespace {

// Null if a spy calls the fake's implementation from a thread of its own.
thread_local Caller* innermost_caller = nullptr;
thread_local hipError_t last_error = hipSuccess;

}  // namespace

Caller::Caller(int major_version, bool per_thread)
    : major_version_(major_version),
      per_thread_(per_thread),
      outer_(std::exchange(innermost_caller, this)) {}

Caller::~Caller() { innermost_caller = outer_; }

hipError_t Caller::answer(hipError_t code) const {
  last_error = took_last_error_ ? hipSuccess : code;
  return code;
}

bool Caller::is_hip_6() { return innermost_caller && innermost_caller->major_version_ >= 6; }

bool Caller::wants_per_thread_stream() { return innermost_caller && innermost_caller->per_thread_; }

hipError_t Caller::peek_at_last_error() { return last_error; }

hipError_t Caller::take_last_error() {
  if (innermost_caller) innermost_caller->took_last_error_ = true;
  return std::exchange(last_error, hipSuccess);
}

void Caller::clear_last_error() { last_error = hipSuccess; }

}  // namespace gpumock::hip
