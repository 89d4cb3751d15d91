// The interface between generated code and engine/run/, which the engine's comments call "the
// runtime". Both sides rely on the offsets in these structs.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gpumock::engine::abi {

// Memory that a pointer may reach.
struct Region {
  std::uint64_t begin = 0;  // as the kernel sees it
  std::uint64_t size = 0;
  std::uint64_t to_host = 0;  // add this to a kernel's address to get the host address
  std::uint64_t origin = 0;   // the address that footprints count from
  // For each AccessKind, a table with an entry for each 4 KiB from the origin. An entry is null, or
  // a bitmap of the bytes that were touched.
  std::uint64_t** pages[3] = {};
  const void* details = nullptr;
  bool is_watched = false;  // it has shadow memory, so each access calls Service::watch
};

// Functions of the runtime. They take the State, and then numbers.
enum class Service : std::uint8_t {
  access,  // (site, item, address, bytes, object, base): checks it, and returns where to make it
  find,    // (site, address): the Region that holds the address, or an empty one
  // (runs, iterations, first item, item's step): checks that many Runs in the scratch bytes.
  // Returns whether the loop may make those accesses with no further check.
  note,
  watch,    // (region, site, item, address, bytes): shadow checks of an in-bounds access
  publish,  // (item, whether to all groups): a fence
  tick,     // (): State::fuel has run out; checks the time, and returns new fuel
  stop,     // (site, item): a trap, or a loop that cannot end; does not return
  image,    // (site, item, image, sampler): with an ImageOperands in the scratch bytes
  print,    // (site, item, format, count): with that many PrintArguments there
  // The rest are for CUDA.
  print_packed,   // (site, item, format, arguments): those lie in the kernel's memory
  assertion,      // (site, item, text, file, line, function): one has failed; does not return
  allocate,       // (bytes): from the device's heap; 0 if that is full
  release,        // (site, item, address)
  round,          // (RoundedOperation, Rounding, a, b, c): on the bits of doubles
  runtime_call,   // (item, RuntimeCall, six words): see DeviceRuntime
  set_condition,  // (site, item, handle, value): of a graph's conditional node
  texture,        // (site, item, handle, TextureForm): with a TextureOperands in the scratch bytes
  count,
};

// The functions of cuda_device_runtime_api.h.
enum class RuntimeCall : std::uint8_t {
  get_parameter_buffer,  // (kernel, grid's x and y, its z, block's x and y, its z, shared bytes)
  launch,                // (parameter buffer, stream)
  allocate,              // (bytes)
  copy,                  // (destination, source, bytes, stream)
  make_handle,           // of a stream or an event
  take_error,
  peek_at_error,
  error_name,
  error_text,
};

enum class Rounding : std::uint8_t { unstated, nearest_even, toward_zero, upward, downward };
enum class RoundedOperation : std::uint8_t { add, multiply, multiply_add, divide, square_root };

// The addresses of one access in consecutive iterations of a loop. They are known to be in bounds.
struct Run {
  const Region* region;  // null if it is not known
  std::uint64_t first;
  std::int64_t step;
  std::uint32_t bytes;  // 0 if these iterations skip the access
  std::uint32_t site;
};
// Run::bytes for an access whose address is not linear in the iteration, and which is therefore
// checked each time.
inline constexpr std::uint32_t unplanned_bytes = UINT32_MAX;
inline constexpr std::size_t max_runs = 256;

struct ImageOperands {
  std::uint32_t coordinates[4];  // integers, or the bits of floats
  std::uint32_t color[4];
  std::uint32_t bounds[3];  // from here on, the answers to a query
  std::uint32_t channel_order;
  std::uint32_t channel_type;
};

struct PrintArgument {
  std::uint32_t element_bytes;
  std::uint32_t elements;
  std::byte bytes[128];
};
inline constexpr std::size_t max_print_arguments = 64;

// A work-item's part in a collective function. The result takes the operand's place.
struct Exchange {
  // The work-item to take a value from, the size of a cluster, or the number of a barrier. For CUDA
  // the upper half has the mask of lanes, or the barrier's count of threads.
  std::uint64_t other;
  std::byte value[16];  // or more
};

// Generated code runs one tile of work-items at a time. A tile is a work-group or, for a kernel
// that cannot tell its groups apart, any box of the global range.
struct State {
  std::uint64_t dimensions;
  std::uint64_t global_size[3];
  std::uint64_t global_offset[3];
  std::uint64_t local_size[3];  // as enqueued
  std::uint64_t group_count[3];
  std::uint64_t group_id[3];
  std::uint64_t first_id[3];  // the global id of the tile's first work-item
  std::uint64_t tile[3];
  std::uint64_t cluster_size[3];  // in groups
  std::uint64_t has_clusters;
  std::uint64_t dynamic_local_bytes;
  std::uint64_t local_bytes;  // as the kernel declares them, with the dynamic ones
  std::uint64_t multiprocessors;
  std::uint64_t grid_id;
  std::uint64_t grid_workspace;  // the address of a cooperative launch's barrier, or 0

  const std::byte* arguments;
  const Region* regions;  // by the number of the object
  const Region** recent;  // by site: the last Region that an untraced pointer hit
  std::byte* local;
  std::byte* frames;       // private variables
  std::byte* saved;        // values that outlive a suspension: an array over the tile for each
  std::byte* uniform_in;   // those that the whole group shares, from the last barrier
  std::byte* uniform_out;  // and for the next
  std::byte* exchanges;
  std::uint16_t* points;  // where each work-item is suspended
  void* services[static_cast<int>(Service::count)];

  // One bit for each of the first 64 objects, set for a local array that has no undefined byte. A
  // read of such an array that cannot race need not call the runtime.
  std::uint64_t defined_arrays;

  // Generated code changes only these.
  std::int64_t fuel;
  alignas(16) std::byte scratch[max_print_arguments * sizeof(PrintArgument)];
};

static_assert(max_runs * sizeof(Run) <= sizeof(State::scratch));

inline constexpr std::uint16_t start_point = 0;
inline constexpr std::uint16_t end_point = UINT16_MAX;
inline constexpr std::size_t max_tile_items = 4096;
// After each local or private variable, so that an overrun lands in no other.
inline constexpr std::size_t variable_gap_bytes = 64;

// CUDA's shared memory has addresses of 32 bits: an offset in the group's local memory from
// first_shared_address on, and above shared_rank_shift one more than the rank of another group of
// the cluster. A generic address is that plus shared_window, which the host cannot have.
inline constexpr std::uint64_t shared_window = 0xf000'0000'0000;
inline constexpr std::uint64_t first_shared_address = 1024;
inline constexpr unsigned shared_rank_shift = 24;
inline constexpr unsigned warp_size = 32;

// Runs each work-item of those columns and rows from `point` until it is suspended or ends. Rows
// are counted through all slices.
using Entry = void (*)(State* state, std::uint32_t point, std::uint32_t first_x,
                       std::uint32_t end_x, std::uint32_t first_row, std::uint32_t end_row);

}  // namespace gpumock::engine::abi
