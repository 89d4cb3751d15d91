// The forms of OpenCL's bodies. core/calls/form.hpp explains them.
#pragma once

#include "core/calls/form.hpp"
#include "mock_opencl/api/recording.hpp"
#include "mock_opencl/objects/kernel.hpp"
#include "mock_opencl/objects/memory.hpp"
#include "mock_opencl/objects/sampler.hpp"
#include "mock_opencl/query.hpp"

namespace gpumock::opencl {

using core::Plain;

// The first argument is the handle of a T, which the body gets instead.
template <typename T>
struct On {
  static constexpr size_t front = 1, back = 0;
  template <typename Outcome, typename... Own>
  struct With {
    using Body = Outcome(T&, Own...);
    template <Body* body>
    static Outcome call(typename T::Handle handle, Own... own) {
      return body(TRY(lookup<T>(handle)), own...);
    }
  };
};

// The same for a clGet*Info function.
template <typename T>
struct Asks {
  static constexpr size_t front = 1, back = 4;
  template <typename Outcome, typename... Own>
  struct With {
    using Body = Outcome(T&, Own..., const Query&);
    template <Body* body>
    static Outcome call(typename T::Handle handle, Own... own, cl_uint name, size_t capacity,
                        void* value, size_t* size_out) {
      return body(TRY(lookup<T>(handle)), own..., {name, capacity, value, size_out});
    }
  };
};

struct Enqueues {
  static constexpr size_t front = 1, back = 3;
  template <typename Outcome, typename... Own>
  struct With {
    using Body = Outcome(Submission&, Own...);
    template <Body* body>
    static Outcome call(cl_command_queue queue, Own... own, cl_uint wait_count,
                        const cl_event* wait_list, cl_event* event) {
      Submission submission;
      TRY(submission.prepare(queue, wait_count, wait_list, event));
      return body(submission, own...);
    }
  };
};

// A clCommand* function has the body of its clEnqueue* counterpart.
struct Records {
  static constexpr size_t front = 3, back = 4;
  template <typename Outcome, typename... Own>
  struct With {
    using Body = Outcome(Submission&, Own...);
    template <Body* body>
    static Outcome call(cl_command_buffer_khr buffer, cl_command_queue queue,
                        const cl_properties* properties, Own... own, cl_uint count,
                        const cl_sync_point_khr* waits, cl_sync_point_khr* point,
                        cl_mutable_command_khr* edit) {
      Recording recording;
      TRY(recording.prepare_in(buffer, queue, properties, count, waits, point, edit));
      return body(recording, own...);
    }
  };
};

}  // namespace gpumock::opencl
