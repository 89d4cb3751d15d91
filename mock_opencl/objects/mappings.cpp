#include "mock_opencl/objects/mappings.hpp"

#include <bit>
#include <utility>

namespace gpumock::opencl {
namespace {

bool holds(const Mapping& outer, const Mapping& inner) {
  const auto& [extent, row_pitch, slice_pitch] = outer.shape;
  const std::size_t distance = inner.offset - outer.offset;
  const std::size_t in_slice = extent.depth > 1 ? distance % slice_pitch : distance;
  const std::size_t slice = extent.depth > 1 ? distance / slice_pitch : 0;
  const std::size_t in_row = extent.height > 1 ? in_slice % row_pitch : in_slice;
  const std::size_t row = extent.height > 1 ? in_slice / row_pitch : 0;
  return core::fits_within(in_row, inner.shape.extent.width, extent.width) &&
         core::fits_within(row, inner.shape.extent.height, extent.height) &&
         core::fits_within(slice, inner.shape.extent.depth, extent.depth);
}

}  // namespace

Mappings::Key Mappings::key_of(const Mapping& mapping) {
  return {mapping.writes ? std::bit_width(mapping.shape.span()) : 0,
          reinterpret_cast<std::uintptr_t>(mapping.pointer), mapping.entry->identity().id};
}

template <typename Visit>
void Mappings::visit_up_to(std::uintptr_t address, Visit visit) const {
  if (!index_) return;
  for (auto first = index_->begin(); first != index_->end();) {
    const int group = std::get<0>(first->first);
    auto at = index_->upper_bound({group, address, UINT64_MAX});
    while (at != first && visit(group, std::prev(at)->second)) --at;
    first = index_->lower_bound({group + 1, 0, 0});
  }
}

void Mappings::add(const Mapping& mapping) {
  if (!index_) index_ = std::make_unique<Index>();
  index_->emplace(key_of(mapping), mapping);
}

const Mapping* Mappings::find(const void* pointer) const {
  const Mapping* newest = nullptr;
  visit_up_to(reinterpret_cast<std::uintptr_t>(pointer), [&](int /*group*/,
                                                             const Mapping& mapping) {
    const bool is_newer = !newest || mapping.entry->identity().id > newest->entry->identity().id;
    if (mapping.pointer == pointer && is_newer) newest = &mapping;
    return false;
  });
  return newest;
}

void Mappings::close_written_ranges() {
  if (!index_) return;
  for (auto& [key, mapping] : *index_) {
    if (mapping.written) std::exchange(mapping.written, {})->close();
  }
}

void Mappings::remove(const Mapping& mapping) {
  mapping.entry->release();
  index_->erase(key_of(mapping));
}

bool Mappings::has_writable_around(const Mapping& inner) const {
  bool is_held = false;
  visit_up_to(reinterpret_cast<std::uintptr_t>(inner.pointer),
              [&](int group, const Mapping& outer) {
                if (group == 0 || (inner.offset - outer.offset) >> group != 0) return false;
                is_held = is_held || holds(outer, inner);
                return !is_held;
              });
  return is_held;
}

}  // namespace gpumock::opencl
