// Command lists, and the calls that put one command into them.
#include "level_zero/objects.hpp"
#include "lowering.hpp"

namespace gpumock::rt::detail::zero {
namespace {

std::byte* address_of(const buffer_slice& part) {
  return static_cast<std::byte*>(handle_of(part.get_buffer())) + part.byte_offset();
}

ze_result_t set_argument(ze_kernel_handle_t target, std::uint32_t index, const argument& value) {
  const auto set = api().zeKernelSetArgumentValue.unchecked;
  if (const auto* raw = std::get_if<raw_kernel_arg>(&value)) {
    return set(target, index, raw->bytes().size(), raw->bytes().data());
  }
  if (const auto* local = std::get_if<local_memory>(&value)) {
    return set(target, index, local->byte_size, nullptr);
  }
  void* address = handle_of(std::get<buffer>(value));
  return set(target, index, sizeof address, &address);
}

// Needs the kernel's argument mutex.
range ask_for_group_size(const launch_command& launch) {
  const range& global = launch.size.get_global_range();
  if (std::ranges::max(global.sizes()) > std::numeric_limits<std::uint32_t>::max()) {
    return choose_local_range(global, info(launch.function).max_group_size.value_or(1));
  }
  std::array<std::uint32_t, 3> local{};
  api().zeKernelSuggestGroupSize(handle_of(launch.function), global[0], global[1], global[2],
                                 &local[0], &local[1], &local[2]);
  return range_of(global.dimensions(), {local[0], local[1], local[2]});
}

struct list_encoder {
  ze_command_list_handle_t list;
  const queue_group& group;

  // The callers take care of these.
  void operator()(const empty_command& /*work*/) const {}
  void operator()(const native_command& /*work*/) const {}
  void operator()(const replay_command& /*work*/) const {}

  void operator()(const write_command& work) const {
    copy(address_of(work.destination), work.source.data(), work.source.size());
  }

  void operator()(const read_command& work) const {
    copy(work.destination.data(), address_of(work.source), work.source.byte_size());
  }

  void operator()(const copy_command& work) const {
    copy(address_of(work.destination), address_of(work.source), work.source.byte_size());
  }

  void operator()(const fill_command& work) const {
    std::byte* start = address_of(work.destination);
    fill_in_steps(
        work, group.widest_pattern,
        [&](std::size_t offset, std::size_t size, std::span<const std::byte> pattern) {
          api().zeCommandListAppendMemoryFill(list, start + offset, pattern.data(), pattern.size(),
                                              size, nullptr, 0, nullptr);
        },
        [&](std::size_t offset, std::size_t size) {
          append_barrier(list);
          copy(start + offset, start, size);
        });
  }

  void operator()(const launch_command& work) const {
    ze_kernel_handle_t target = handle_of(work.function);
    const std::lock_guard lock(argument_mutex(work.function));
    for (std::uint32_t index = 0; index < work.arguments.size(); ++index) {
      const ze_result_t code = set_argument(target, index, access::value(work.arguments[index]));
      if (code == ZE_RESULT_SUCCESS) continue;
      throw call_failure(api().zeKernelSetArgumentValue.name, code,
                         describe_argument(work.function.name(), index));
    }
    const std::optional<range>& given = work.size.get_local_range();
    const range local = given ? *given : ask_for_group_size(work);
    const auto counts = count_groups(work.size.get_global_range(), local);
    const ze_group_count_t groups{counts[0], counts[1], counts[2]};
    api().zeKernelSetGroupSize(target, local[0], local[1], local[2]);
    api().zeCommandListAppendLaunchKernel(list, target, &groups, nullptr, 0, nullptr);
  }

  void copy(void* destination, const void* source, std::size_t size) const {
    api().zeCommandListAppendMemoryCopy(list, destination, source, size, nullptr, 0, nullptr);
  }
};

}  // namespace

range suggest_group_size(const launch_command& launch) {
  const std::lock_guard lock(argument_mutex(launch.function));
  return ask_for_group_size(launch);
}

void encode(ze_command_list_handle_t list, const queue_group& group, const command& work) {
  std::visit(list_encoder{list, group}, work);
}

void append_barrier(ze_command_list_handle_t list, ze_event_handle_t signalled,
                    std::vector<ze_event_handle_t> awaited) {
  api().zeCommandListAppendBarrier(list, signalled, awaited.size(),
                                   awaited.empty() ? nullptr : awaited.data());
}

owned<ze_command_list_handle_t> create_list(const graph_info& where, const queue_group& group) {
  const ze_command_list_desc_t description{.stype = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC,
                                           .commandQueueGroupOrdinal = group.ordinal};
  return api().zeCommandListCreate.create(api().zeCommandListDestroy, handle_of(where.owner),
                                          handle_of(where.target), &description);
}

ze_command_queue_desc_t describe_queue(const queue_group& group) {
  return {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
          .ordinal = group.ordinal,
          .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
}

}  // namespace gpumock::rt::detail::zero
