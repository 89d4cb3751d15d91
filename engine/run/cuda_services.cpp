// The services that only CUDA's and HIP's kernels call.
#include <fmt/core.h>

#include <bit>
#include <cstdio>
#include <cstring>

#include "core/order/in_use.hpp"
#include "core/os/lock.hpp"
#include "core/sim/conditions.hpp"
#include "engine/run/printf.hpp"
#include "engine/run/rounding.hpp"
#include "engine/run/worker.hpp"

namespace gpumock::engine {

int Worker::print_packed(std::uint32_t site, std::size_t item, std::uint64_t format,
                         std::uint64_t packed) {
  if (format == 0) return -1;
  if (role_ == Role::garbage) return 0;
  abi::PrintArgument argument{.elements = 1};
  int count = 0;
  const auto next = [&](unsigned bytes) -> const abi::PrintArgument* {
    packed = core::round_up(packed, bytes) + bytes;
    const abi::Region& region = region_at(packed - bytes);
    if (!holds(region, packed - bytes, bytes)) return nullptr;
    std::memcpy(argument.bytes, reinterpret_cast<const void*>(packed - bytes + region.to_host),
                bytes);
    argument.element_bytes = bytes;
    ++count;
    return &argument;
  };
  const auto read = [&](std::uint64_t address, std::size_t most) {
    return read_text(site, item, address, most);
  };
  append_formatted(output, read(format, SIZE_MAX), std::cref(next), std::cref(read));
  if (output.size() > largest_unflushed_output) flush_output(output);
  return count;
}

void Worker::fail_assertion(std::uint32_t site, std::size_t item, std::uint64_t text,
                            std::uint64_t file, unsigned line, std::uint64_t function) {
  if (role_ == Role::garbage) end(Ending::fault);
  const auto read = [&](std::uint64_t address) { return read_text(site, item, address, SIZE_MAX); };
  const std::string_view parts[] = {read(text), read(file), read(function)};
  assertion_ = fmt::format("`{}` at {}:{}", parts[0], parts[1], line);
  note({.kind = Fault::Kind::failed_assertion, .name = &assertion_}, plan().sites[site].location,
       item);
  if (setting_->grid->is_hip) {
    fmt::print(stderr, "{}:{}: {}: Device-side assertion `{}' failed.\n", parts[1], line, parts[2],
               parts[0]);
    end(Ending::fault);
  }
  fmt::print(stderr, "{}:{}: {}: block: [{},{},{}], thread: [{},{},{}] Assertion `{}` failed.\n",
             parts[1], line, parts[2], group_id[0], group_id[1], group_id[2], item % tile[0],
             item / tile[0] % tile[1], item / tile[0] / tile[1], parts[0]);
  end(Ending::fault);
}

// What the heap and the device's runtime do cannot be done a second time.
void Worker::act_for_good() {
  if (role_ == Role::garbage) end(Ending::fault);
  shadows.can_take_back = false;
}

std::uint64_t Worker::allocate(std::size_t bytes) {
  act_for_good();
  return setting_->grid->heap->allocate(bytes);
}

void Worker::release(std::uint32_t site, std::size_t item, std::uint64_t address) {
  if (address == 0) return;
  act_for_good();
  const abi::Region& region = memory.find(address);
  if (setting_->grid->heap->release(address)) return memory.note_release(region);
  const RegionDetails& details = details_of(region);
  note({.kind = details.is_released && region.begin == address ? Fault::Kind::second_free
                                                               : Fault::Kind::bad_free,
        .address = address,
        .owner = details.owner},
       plan().sites[site].location, item);
  end(Ending::fault);
}

std::uint64_t Worker::call_runtime(std::size_t item, abi::RuntimeCall function, std::uint64_t a,
                                   std::uint64_t b, std::uint64_t c, std::uint64_t d,
                                   std::uint64_t e, std::uint64_t f) {
  act_for_good();
  return setting_->grid->runtime->call(running_->index(), item, function, {a, b, c, d, e, f});
}

void Worker::set_condition(std::uint32_t site, std::size_t item, std::uint64_t handle,
                           std::uint32_t value) {
  if (role_ == Role::garbage) return;
  const auto& conditions = setting_->launch.conditions;
  if (conditions && conditions->by_handle.contains(handle)) {
    *conditions->by_handle.at(handle) = value;
    return;
  }
  note({.kind = Fault::Kind::foreign_condition, .address = handle}, plan().sites[site].location,
       item);
  end(Ending::fault);
}

// Null if the handle is of no object that the launch may use.
TextureUnit* Worker::find_texture(std::uint32_t site, std::size_t item, std::uint64_t handle) {
  if (const auto known = textures_.find(handle); known != textures_.end()) return &known->second;
  Fault fault{.kind = Fault::Kind::no_texture, .address = handle};
  {
    const core::MachineLock lock;
    core::Task* task = setting_->launch.running_task;
    if (core::TextureObject* object = core::TextureObject::find(handle)) {
      setting_->kept.emplace_back(object);
      if (object->is_live()) {
        if (task && role_ != Role::garbage) core::add_late_use(*task, *object);
        return &textures_.try_emplace(handle, *this, *object).first->second;
      }
      const bool was_live = task && object->was_live_for(task->activity()->sequence);
      fault.kind = was_live ? Fault::Kind::destroyed_early : Fault::Kind::destroyed_texture;
      fault.owner = object;
    }
  }
  note(fault, plan().sites[site].location, item);
  return nullptr;
}

void Worker::use_texture(std::uint32_t site, std::size_t item, std::uint64_t handle,
                         std::uint64_t form) {
  auto& operands = *reinterpret_cast<TextureOperands*>(scratch);
  TextureUnit* unit = find_texture(site, item, handle);
  // A GPU goes on, with zeros.
  if (!unit) {
    std::ranges::fill(operands.data, 0);
    return;
  }
  const auto fault = unit->perform(site, item, std::bit_cast<TextureForm>(form), operands);
  if (!fault) return;
  note(*fault, plan().sites[site].location, item);
  if (fault->kind != Fault::Kind::other_shape) end(Ending::fault);
}

std::uint64_t Worker::round(abi::RoundedOperation operation, abi::Rounding rounding,
                            std::uint64_t a, std::uint64_t b, std::uint64_t c) {
  return std::bit_cast<std::uint64_t>(compute_rounded(operation, rounding, std::bit_cast<double>(a),
                                                      std::bit_cast<double>(b),
                                                      std::bit_cast<double>(c)));
}

}  // namespace gpumock::engine
