// One context of some driver, with the few operations that the workloads are written in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace gpumock::bench {

using Handle = void*;

// Every operation throws std::runtime_error if the driver refuses it.
class Device {
 public:
  virtual ~Device() = default;

  virtual Handle create_buffer(std::size_t size) = 0;
  virtual void release_buffer(Handle buffer) = 0;
  virtual Handle create_queue() = 0;
  virtual void release_queue(Handle queue) = 0;

  virtual void write_and_wait(Handle queue, Handle buffer, const void* bytes, std::size_t size) = 0;
  virtual void copy_and_wait(Handle queue, Handle to, Handle from, std::size_t size) = 0;
  // Enqueues copies on the queues in turn, each after an event of the one before, and then waits.
  virtual void run_chain(std::span<const Handle> queues, Handle to, Handle from,
                         std::size_t length) = 0;
  // Records a chain of copies, makes it executable, runs it and destroys it.
  virtual void run_graph(Handle queue, Handle to, Handle from, std::size_t nodes) = 0;

  // A thread calls it before it uses the device.
  virtual void enter_thread() {}
};

inline constexpr std::size_t small_transfer = 64;

[[noreturn]] void throw_refusal(std::int64_t code, const char* call);

#define CHECKED(call)                                                    \
  do {                                                                   \
    if (const auto code = (call); code != 0) throw_refusal(code, #call); \
  } while (false)

// Of the platform whose name contains `platform`.
std::unique_ptr<Device> open_opencl(const std::string& platform);
std::unique_ptr<Device> open_cuda();
std::unique_ptr<Device> open_level_zero();

}  // namespace gpumock::bench
