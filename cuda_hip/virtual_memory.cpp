#include "cuda_hip/virtual_memory.hpp"

#include <bit>

#include "core/report/current_call.hpp"
#include "core/report/findings.hpp"
#include "cuda_hip/calls.hpp"

namespace gpumock::cuda_hip {
namespace {

// A quarter of a process's addresses, since each range has a twin for its bytes.
constexpr std::size_t largest_range = std::size_t{1} << 45;

Result<Mapping&> mapping_in(const VirtualMemory::Span& span, std::size_t offset) {
  const AddressMap::Piece& piece = span.map().piece_at(offset);
  if (!piece.mapping) {
    return reject(
        Rule::invalid_call, codes::invalid_value,
        fmt::format("nothing is mapped at byte {} of {}", offset, span.range().describe()),
        {span.memory});
  }
  TRY(require_live(*piece.mapping, codes::invalid_value, "ptr"));
  return *piece.mapping;
}

Result<> require_no_partial_mapping(const VirtualMemory::Span& span) {
  const auto [begin, end] = span.bytes;
  for (const Mapping* mapping : {span.map().mapping_at(begin), span.map().mapping_at(end - 1)}) {
    REQUIRE_VALID(!mapping || (mapping->bytes().begin >= begin && mapping->bytes().end <= end),
                  "the range has only a part of {}", mapping->describe());
  }
  return {};
}

}  // namespace

Result<> PhysicalMemory::charge() {
  if (is_on_host())
    return size() > host_memory_bytes() ? Failure{codes::out_of_memory} : Result<>{};
  auto reservation = reserve_device_memory(size());
  if (!reservation) return Failure{codes::out_of_memory};
  TRY(device_.take_memory(size()));
  is_charged_ = true;
  reservation_ = std::move(*reservation);
  return {};
}

void PhysicalMemory::on_death() {
  if (is_charged_) device_.return_memory(size());
  reservation_ = {};
}

Result<> VirtualMemory::require_granular(const char* name, std::size_t value) const {
  REQUIRE_VALID(value % granularity == 0,
                "{} is {:#x}, which is no multiple of the granularity, {}", name, value,
                granularity);
  return {};
}

Result<VirtualMemory::Span> VirtualMemory::find_span(const void* address, std::size_t size) const {
  REQUIRE_VALID(address && size > 0, "the range is {} bytes at {}", size, address);
  Memory* memory = memory_around(driver, address);
  REQUIRE_VALID(memory && memory->is(kinds.address_range), "ptr is {}, which is in {}", address,
                memory ? memory->describe() : "no reserved range");
  TRY(require_live(*memory, codes::invalid_value, "ptr"));
  const std::size_t offset = memory->offset_of(address);
  TRY(require_within(*memory, memory->size(), offset, size, codes::invalid_value));
  return Span{memory, {offset, offset + size}};
}

Result<VirtualMemory::Span> VirtualMemory::find_whole_mappings(const void* address,
                                                               std::size_t size) const {
  const Span span = TRY(find_span(address, size));
  TRY(mapping_in(span, span.bytes.begin));
  TRY(mapping_in(span, span.bytes.end - 1));
  TRY(require_no_partial_mapping(span));
  return span;
}

Mapping* VirtualMemory::mapping_around(const void* address) const {
  return memory_around(driver, address) ? find_mapping(address) : nullptr;
}

Result<> VirtualMemory::require_size(std::size_t size) const {
  REQUIRE_VALID(size > 0, "size is 0");
  TRY(require_granular("size", size));
  return size > largest_range ? Failure{codes::out_of_memory} : Result<>{};
}

Result<> VirtualMemory::reserve(Memory& range, std::size_t alignment,
                                AddressMap::AccessorOf device_of) const {
  REQUIRE_VALID(std::popcount(alignment) <= 1, "alignment is {}, which is no power of two",
                alignment);
  TRY(require_size(range.size()));
  range.reserve(std::max(alignment, granularity), device_of);
  return {};
}

Result<> VirtualMemory::set_access(const void* address, std::size_t size,
                                   std::span<const Grant> grants) const {
  const Span span = TRY(find_whole_mappings(address, size));
  for (const Ref<Mapping>& mapping : span.map().mappings_in(span.bytes)) {
    REQUIRE(mapping->physical().is_on_host() || std::ranges::all_of(grants, &Grant::accessor),
            codes::not_supported, "the host cannot be given access to {}, which is on a device",
            mapping->describe());
  }
  const Ref<Memory> range = span.memory;
  for (const Grant& grant : grants) {
    // Another thread may free it while the lock is released.
    TRY(require_live(*range, codes::invalid_value, "ptr"));
    span.map().set_rights(span.bytes, grant.accessor, grant.rights);
  }
  return {};
}

Result<> VirtualMemory::map(const void* address, std::size_t size, PhysicalMemory& physical,
                            std::size_t offset) const {
  TRY(require_granular("ptr", reinterpret_cast<std::uintptr_t>(address)));
  TRY(require_granular("size", size));
  TRY(require_granular("offset", offset));
  const Span span = TRY(find_span(address, size));
  TRY(require_within(physical, physical.size(), offset, size, codes::invalid_value));
  if (const auto others = span.map().mappings_in(span.bytes); !others.empty()) {
    return reject(Rule::invalid_call, codes::invalid_value,
                  fmt::format("the range overlaps {}", others.front()->describe()),
                  {others.front().get()});
  }
  span.map().map(kinds.mapping, span.bytes, physical, offset);
  return {};
}

Result<> VirtualMemory::unmap(const void* address, std::size_t size) const {
  TRY(require_granular("ptr", reinterpret_cast<std::uintptr_t>(address)));
  TRY(require_granular("size", size));
  Span span = TRY(find_span(address, std::min<std::size_t>(size, 1)));
  span.bytes.end = std::min(saturating_add(span.bytes.begin, size), span.range().size());
  TRY(require_no_partial_mapping(span));
  const Mapping* earlier = span.map().piece_at(span.bytes.begin).mapping.get();
  if (earlier && span.map().mappings_in(span.bytes).empty()) {
    // The driver does not mind, and nothing comes of it.
    raise(Rule::double_release, fmt::format("{} was already unmapped", earlier->describe()),
          {{"unmapped again at", current_site()},
           {"unmapped at", earlier->identity().released},
           {"created at", earlier->identity().created}},
          1, Severity::warning);
  }
  span.map().unmap(span.bytes);
  return {};
}

Result<> VirtualMemory::free_addresses(const void* address, std::size_t size) const {
  Allocation& range =
      TRY(lookup_for_free(address, {&kinds.address_range}, codes::invalid_value, "ptr"));
  REQUIRE_VALID(size == range.size(), "size is {}, but ptr is {}", size, range.describe());
  if (const auto left = range.address_map()->mappings_in({0, size}); !left.empty()) {
    return reject(Rule::invalid_call, codes::invalid_value,
                  fmt::format("{} still has {}", range.describe(), left.front()->describe()),
                  {left.front().get()});
  }
  range.release();
  return {};
}

Result<Rights> rights_from_flags(int flags) {
  REQUIRE_VALID(flags == 0 || flags == 1 || flags == 3, "flags is {}", flags);
  return flags == 3 ? Rights::read_write : static_cast<Rights>(flags);
}

int flags_of(Rights rights) { return rights == Rights::read_write ? 3 : static_cast<int>(rights); }

}  // namespace gpumock::cuda_hip
