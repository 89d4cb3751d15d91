// How the export layers tell the implementation which library and which symbol were called.
#pragma once

#include "mock_hip/abi.hpp"

namespace gpumock::hip {

class [[gnu::visibility("default")]] Caller {
 public:
  // `per_thread`: the symbol is an _spt one, whose null stream is the thread's own.
  Caller(int major_version, bool per_thread);
  Caller(const Caller&) = delete;
  Caller& operator=(const Caller&) = delete;
  ~Caller();

  // Makes it this thread's last error. HIP 5 and 6 do so with success too.
  hipError_t answer(hipError_t code) const;

  // These are about this thread's innermost call.
  static bool is_hip_6();
  static bool wants_per_thread_stream();
  static hipError_t peek_at_last_error();
  static hipError_t take_last_error();

  static void clear_last_error();

 private:
  int major_version_;
  bool per_thread_;
  bool took_last_error_ = false;
  Caller* outer_;
};

}  // namespace gpumock::hip
