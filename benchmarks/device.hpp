// One context of some driver, with the few operations that the workloads are written in.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace gpumock::bench {

using Handle = void*;
using IpcHandle = std::array<char, 64>;

struct NotInThisApi {};

enum class HostMemory { pinned, managed, mapped };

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

  // These enqueue, and do not wait. An event is for what its queue has been given so far.
  virtual void fill_word(Handle queue, Handle buffer, std::size_t offset) = 0;
  virtual Handle record_event(Handle queue) = 0;
  virtual void follow_event(Handle queue, Handle event) = 0;
  virtual void release_event(Handle event) = 0;
  virtual void finish(Handle queue) = 0;
  // Whether queues and events may be released before their work is known to be done.
  virtual bool defers_releases() const { return true; }

  // Makes a block that the host can reach, fills it from the host, and frees it.
  virtual void use_host_block(HostMemory kind, Handle queue, std::size_t size) = 0;
  // Maps that many words of the buffer one by one, and then unmaps them.
  virtual void map_words(Handle /*queue*/, Handle /*buffer*/, std::size_t /*count*/) {
    throw NotInThisApi();
  }
  // Loads a module with the kernel "touch" and `padding` others, and runs that kernel on the
  // buffer.
  virtual void load_and_launch(Handle queue, Handle buffer, std::size_t padding) = 0;

  // Makes a square image of four bytes to a pixel, writes it, reads it back and destroys it.
  virtual void round_trip_image(Handle queue, std::size_t side, void* pixels) = 0;
  // By the API's IPC. The handle is plain bytes, for another process.
  virtual IpcHandle export_buffer(Handle /*buffer*/) { throw NotInThisApi(); }
  virtual Handle import_buffer(const IpcHandle& /*handle*/) { throw NotInThisApi(); }
  virtual void close_import(Handle /*buffer*/) { throw NotInThisApi(); }

  // A thread calls it before it uses the device.
  virtual void enter_thread() {}
};

inline constexpr std::size_t small_transfer = 64;
inline constexpr std::size_t word_size = 4;
inline constexpr std::size_t pixel_size = 4;

[[noreturn]] void throw_refusal(std::int64_t code, const char* call);

#define CHECKED(call)                                                    \
  do {                                                                   \
    if (const auto code = (call); code != 0) throw_refusal(code, #call); \
  } while (false)

// Of the platform whose name contains `platform`.
std::unique_ptr<Device> open_opencl(const std::string& platform);
std::unique_ptr<Device> open_cuda();
std::unique_ptr<Device> open_level_zero();
std::unique_ptr<Device> open_hip();

// The bytes of a file that the build made; it throws if the build had no tools for that.
std::string built_file(const std::string& path);

}  // namespace gpumock::bench
