// What a driver keeps for each of the application's threads.
#pragma once

#include <pthread.h>

#include <vector>

#include "core/os/lock.hpp"
#include "core/streams/stream.hpp"
#include "cuda_hip/namespace.hpp"

namespace gpumock::cuda_hip {

// This thread's State, which is destroyed under the machine's lock when the thread ends. It is no
// thread_local object: the main thread's would be destroyed before static destructors run.
template <typename State>
State& state_of_this_thread() {
  [[gnu::tls_model("initial-exec")]] thread_local State* own = nullptr;
  if (own) return *own;
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, [](void* state) {
      const MachineLock lock;
      delete static_cast<State*>(state);
      own = nullptr;
    });
    return made;
  }();
  own = new State;
  pthread_setspecific(key, own);
  return *own;
}

// A thread's default streams, one in each family that it has used.
class PerThreadStreams {
 public:
  PerThreadStreams() = default;
  PerThreadStreams(const PerThreadStreams&) = delete;
  PerThreadStreams& operator=(const PerThreadStreams&) = delete;
  ~PerThreadStreams();

  // Null if it has none yet.
  Stream* find(const StreamFamily& family);
  Stream& add(Stream& stream);

 private:
  std::vector<Ref<Stream>> streams_;
};

// For a test's clean slate.
CaptureMode current_capture_mode();

}  // namespace gpumock::cuda_hip
