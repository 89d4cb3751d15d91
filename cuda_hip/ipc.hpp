// The handles by which CUDA's and HIP's memory and events pass between processes.
#pragma once

#include "core/sim/ipc_memory.hpp"
#include "core/streams/stream.hpp"
#include "cuda_hip/memory.hpp"

namespace gpumock::cuda_hip {

inline constexpr std::size_t ipc_handle_bytes = 64;

// For a handle that cannot be opened. With 0 for `own_process`, one of this process can.
struct IpcCodes {
  Code malformed;
  Code own_process;
  Code ended;  // the exporter has freed or destroyed it
  Code exporter_gone;
};

// Writes a new descriptor for the pages to an int of the application's.
Result<> give_file(void* file, const SharedPages& pages);
// `file` is a descriptor, as the APIs pass it. Fails with `code` unless give_file() made it.
Result<std::shared_ptr<SharedPages>> open_file(const void* file, Code code);

// Each fake has one. Each `handle` points to ipc_handle_bytes of the application's.
struct Ipc {
  std::string_view api;

  // The importer must give the same `family`, which is for a pool. Releases the lock meanwhile.
  Result<> export_memory(void* handle, Memory& memory, std::uint64_t family = 0,
                         std::size_t offset = 0) const;
  // Pass the pages to core::import_allocation(), unless find_imported() has them.
  Result<std::shared_ptr<SharedPages>> open_memory(const void* handle, const IpcCodes& answers,
                                                   std::uint64_t family = 0) const;

  // Each gives a new descriptor. `facts` are what the importer learns of the object.
  template <typename Facts>
  Result<> export_file(void* file, SharedPages& pages, Exported what, const Facts& facts) const {
    write_note(pages, what, api, facts);
    return give_file(file, pages);
  }

  // The event's waits for other processes go on `queue`, where they hold up nothing.
  Result<> export_event(void* handle, StreamEvent& event, Queue& queue) const;
  // Pass the result to a new event's share().
  Result<std::shared_ptr<SharedPages>> open_event(const void* handle,
                                                  const IpcCodes& answers) const;
};

// What export_memory() was given, for a handle that open_memory() has accepted.
std::size_t offset_in(const void* handle);

// For a query: fails while another process's record of the event has not completed, and for good
// if that process has ended. Unlike a wait, that leaves the context healthy.
Result<> require_peer_is_done(const StreamEvent& event);

// The memory of that kind and device which has been imported from the pages; null if there is none.
Memory* find_imported(const SharedPages& pages, const Kind& kind, const Device& device);

}  // namespace gpumock::cuda_hip
