#include "core/sim/definedness.hpp"

#include <fmt/core.h>

#include "core/sim/launches.hpp"
#include "core/sim/undefined_bytes.hpp"

namespace gpumock::core {
namespace {

ByteRange row_of(std::size_t offset, const Shape& shape, std::size_t row) {
  return {offset + shape.row_offset(row), offset + shape.row_offset(row) + shape.extent.width};
}

void define_rows(Storage* storage, std::size_t offset, const Shape& shape) {
  for (std::size_t row = 0; storage && storage->has_undefined() && row < shape.extent.rows(); ++row)
    storage->define(row_of(offset, shape, row));
}

void define_written(const Access& access) {
  auto* storage = static_cast<Storage*>(access.bytes);
  if (access.kind == AccessKind::read || !storage || !storage->has_undefined()) return;
  if (!access.scattered) return define_rows(storage, access.offset, access.shape);
  for (auto run = access.scattered->first_run_in({0, SIZE_MAX}); run;
       run = access.scattered->first_run_in({run->end, SIZE_MAX}))
    storage->define(*run);
}

void define_arguments(const Command& command) {
  command.for_each_place([](const Place& place) {
    if (place.storage) place.storage->define_all();
  });
}

std::optional<RunResult::Mishap> find_derived_result(Storage& storage, const Object& owner,
                                                     ByteRange range, std::string_view how) {
  const auto offset = storage.undefined().first_result_in(range, storage.bytes());
  if (!offset) return std::nullopt;
  const auto origin = storage.undefined().origin_of(*offset);
  if (origin->is_hosts_change) {
    return RunResult::Mishap{
        Rule::host_memory_changed,
        fmt::format("byte {} of {}, which {}, depends on {}", *offset, owner.describe(), how,
                    origin->deed),
        {},
        {{"first used at", origin->launched}, {"created at", origin->created}}};
  }
  return RunResult::Mishap{
      Rule::uninitialized_read,
      fmt::format("byte {} of {}, which {}, depends on memory that nothing wrote: {}", *offset,
                  owner.describe(), how, origin->deed),
      {origin->in_kernel},
      {{"launched at", origin->launched}, {"created at", origin->created}}};
}

std::optional<RunResult::Mishap> check_fetch(const Copy& copy) {
  const Place& source = copy.source;
  if (!copy.destination.is_host_visible() || !copy.is_fetch || !source.owner ||
      source.is_host_visible() || !source.storage->has_undefined())
    return std::nullopt;
  for (std::size_t row = 0; row < copy.extent.rows(); ++row) {
    if (auto mishap = find_derived_result(*source.storage, *source.owner,
                                          row_of(source.offset, source.shape(copy.extent), row),
                                          "the host fetches")) {
      mishap->command_label = "fetched at";
      return mishap;
    }
  }
  return std::nullopt;
}

}  // namespace

void follow_undefined_bytes(const Copy& copy) {
  const auto& [destination, source, extent, is_fetch] = copy;
  if (destination.is_host_visible() || extent.empty()) return;
  if (source.is_host_visible() || !source.storage->has_undefined())
    return define_rows(destination.storage, destination.offset, destination.shape(extent));
  for (std::size_t row = 0; row < extent.rows(); ++row)
    destination.storage->undefined().copy(
        row_of(destination.offset, destination.shape(extent), row), source.storage->undefined(),
        source.offset + source.shape(extent).row_offset(row));
  if (destination.storage->undefined().empty()) destination.storage->define_all();
}

void follow_undefined_bytes(const Command& command, RunResult& result) {
  if (const auto* copy = std::get_if<Copy>(&command.action)) {
    if (auto mishap = check_fetch(*copy)) result.mishaps.push_back(std::move(*mishap));
    return follow_undefined_bytes(*copy);
  }
  if (result.has_followed_undefined_bytes) return;
  for (const Access& access : result.footprint) define_written(access);
  // A stand-in may write more than it declares, and a failed kernel has no footprint. So all their
  // arguments count as written.
  const auto* launch = std::get_if<Launch>(&command.action);
  if (launch && (result.footprint.empty() || !runs_own_code(*launch))) define_arguments(command);
}

std::optional<RunResult::Mishap> hand_to_host(Storage& storage, const Object& owner) {
  if (!storage.is_host_visible() || !storage.has_undefined()) return std::nullopt;
  auto mishap =
      find_derived_result(storage, owner, {0, storage.size()}, "a kernel leaves for the host");
  if (mishap) mishap->command_label = "left for the host by";
  storage.define_all();
  return mishap;
}

}  // namespace gpumock::core
