// Turns one command into calls on a stream.
#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

#include "lowering.hpp"
#include "streams/objects.hpp"

namespace gpumock::rt::detail::streams {
namespace {

template <typename Word>
Word word_of(std::span<const std::byte> pattern) {
  Word word;
  std::memcpy(&word, pattern.data(), sizeof word);
  return word;
}

// Writes the address of each parameter's value, and returns the size of dynamic shared memory.
unsigned gather_arguments(std::span<const kernel_arg> arguments, const void** addresses) {
  unsigned shared_bytes = 0;
  for (const kernel_arg& each : arguments) {
    const argument& value = access::value(each);
    if (const auto* memory = std::get_if<buffer>(&value)) {
      *addresses++ = &impl_of(*memory).id.handle;
    } else if (const auto* raw = std::get_if<raw_kernel_arg>(&value)) {
      *addresses++ = raw->bytes().data();
    } else {
      const std::size_t size = std::get<local_memory>(value).byte_size;
      if (size > std::numeric_limits<unsigned>::max() - shared_bytes) {
        throw exception(errc::kernel_argument, "the local memory is 4 GiB or more");
      }
      shared_bytes += static_cast<unsigned>(size);
    }
  }
  return shared_bytes;
}

struct stream_encoder {
  const vendor& api;
  const queue_info& place;
  handle stream;
  keep_alive& kept;

  void operator()(const empty_command& /*work*/) const {}

  void operator()(const write_command& work) const {
    api.write(address_of(work.destination), work.source.data(), work.source.size(), stream);
  }

  void operator()(const read_command& work) const {
    api.read(work.destination.data(), address_of(work.source), work.source.byte_size(), stream);
  }

  void operator()(const copy_command& work) const {
    api.copy(address_of(work.destination), address_of(work.source), work.source.byte_size(),
             stream);
  }

  void operator()(const fill_command& work) const {
    const handle start = address_of(work.destination);
    fill_in_steps(
        work, sizeof(std::uint32_t),
        [&](std::size_t offset, std::size_t size, std::span<const std::byte> pattern) {
          set(start + offset, size / pattern.size(), pattern);
        },
        [&](std::size_t offset, std::size_t size) {
          api.copy(start + offset, start, size, stream);
        });
  }

  void operator()(const launch_command& work) const { launch_kernel(api, stream, work); }

  void operator()(const native_command& work) const {
    const native_site site{place.owner, place.target, stream};
    if (capture_state(api, stream) == not_capturing) return run_outside_capture(work, site, kept);
    work.run(site, kept);
    if (capture_state(api, stream) != actively_capturing) {
      throw exception(errc::invalid, "the native command ended or broke the queue's capture");
    }
  }

  void operator()(const replay_command& work) const { launch_graph(work.graph, stream); }

  void set(handle address, std::size_t count, std::span<const std::byte> pattern) const {
    if (pattern.size() == 1) {
      api.set_8(address, word_of<std::uint8_t>(pattern), count, stream);
    } else if (pattern.size() == 2) {
      api.set_16(address, word_of<std::uint16_t>(pattern), count, stream);
    } else {
      api.set_32(address, word_of<std::uint32_t>(pattern), count, stream);
    }
  }
};

}  // namespace

void encode(const queue_info& place, handle stream, const command& work, keep_alive& kept) {
  std::visit(stream_encoder{vendor_of(place.owner), place, stream, kept}, work);
}

void launch_kernel(const vendor& api, handle stream, const launch_command& work) {
  std::array<const void*, 32> few;
  std::vector<const void*> many(work.arguments.size() > few.size() ? work.arguments.size() : 0);
  const void** addresses = many.empty() ? few.data() : many.data();
  const unsigned shared_bytes = gather_arguments(work.arguments, addresses);

  const range& global = work.size.get_global_range();
  const std::optional<range>& given = work.size.get_local_range();
  const range local =
      given ? *given : choose_local_range(global, info(work.function).max_group_size.value_or(1));
  const auto groups = count_groups(global, local);
  const int code =
      api.launch.unchecked(handle_of(work.function), groups[0], groups[1], groups[2], local[0],
                           local[1], local[2], shared_bytes, stream, addresses, nullptr);
  // The arguments have been checked, which leaves the sizes.
  if (code != 0)
    throw_for_kernel(api.launch, code, work.function.name(), invalid_value, errc::nd_range);
}

int capture_state(const vendor& api, handle stream) {
  int state = not_capturing;
  api.capture_status(stream, &state);
  return state;
}

void abandon_capture(const vendor& api, handle stream, handle spared) {
  if (capture_state(api, stream) == not_capturing) return;
  handle graph = 0;
  const int code = api.end_capture.unchecked(stream, &graph);
  if (code == 0) {
    if (graph != 0 && graph != spared) api.destroy_graph.unchecked(graph);
  } else if (capture_state(api, stream) != not_capturing) {
    // A broken capture ends with an error too, but it does end.
    throw api.failure(api.end_capture.name, code);
  }
}

void run_outside_capture(const native_command& work, const native_site& site, keep_alive& kept) {
  const vendor& api = vendor_of(site.owner);
  undo_on_failure(
      [&] {
        work.run(site, kept);
        if (capture_state(api, site.queue) == not_capturing) return;
        throw exception(errc::invalid, "the native command left a capture open");
      },
      [&] { abandon_capture(api, site.queue, site.graph); });
}

}  // namespace gpumock::rt::detail::streams
