// cl_khr_command_buffer, in a device's revision. Headers have one revision each, or none, so the
// functions are declared here.
#pragma once

#include "cleanup.hpp"
#include "opencl/objects.hpp"

namespace gpumock::rt::detail::ocl {

using command_buffer = unique_handle<cl_command_buffer_khr, cl_int>;

class command_buffer_api {
 public:
  // The device must report a revision.
  explicit command_buffer_api(const device& target);

  // What a queue needs to run command buffers.
  cl_command_queue_properties queue_properties() const { return queue_properties_; }
  // Whether one may be enqueued again, in order, before it has finished.
  bool can_enqueue_while_pending() const { return uses_simultaneous_flag_ || !has_pending_state_; }

  command_buffer create(cl_command_queue runner) const;
  void add_barrier(cl_command_buffer_khr to) const;
  void add(cl_command_buffer_khr to, const copy_command& work) const;
  void add(cl_command_buffer_khr to, const fill_command& work) const;
  void add(cl_command_buffer_khr to, const launch_command& work) const;
  void finalize(cl_command_buffer_khr recorded) const { finalize_(recorded); }
  void enqueue(cl_command_buffer_khr finalized) const;
  void retain(cl_command_buffer_khr shared) const;

 private:
  template <typename... Parameters>
  void record(const char* name, bool has_properties, cl_command_buffer_khr to,
              Parameters... arguments) const;
  template <typename Function>
  entry_point<Function> find(const char* name) const {
    return extension_entry<Function>(device_, command_buffer_extension, name);
  }

  device device_;
  bool all_take_properties_;
  bool has_pending_state_;
  bool uses_simultaneous_flag_;
  cl_command_queue_properties queue_properties_;
  entry_point<cl_int(cl_command_buffer_khr)> finalize_;
  entry_point<cl_int(cl_command_buffer_khr)> release_;
  entry_point<cl_int(cl_uint, cl_command_queue*, cl_command_buffer_khr, cl_uint, const cl_event*,
                     cl_event*)>
      enqueue_;
};

}  // namespace gpumock::rt::detail::ocl
