#include "core/ledger/region.hpp"

#include <algorithm>

#include "core/ledger/reject.hpp"
#include "core/support/checked_math.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {

Region::Region(const Kind& kind, std::size_t size, Object& context)
    : Object(kind), context_id_(context.identity().id) {
  set_bytes(size);
  add_parent(context);
}

Result<> require_within(const Object& object, std::size_t object_size, std::size_t offset,
                        std::size_t size, Code code) {
  if (fits_within(offset, size, object_size)) return {};
  return reject(Rule::out_of_bounds, code,
                fmt::format("a range of {} at offset {} leaves {}", counted(size, "byte"), offset,
                            object.describe()),
                {&object});
}

Result<> require_freeable(const Region* region, const void* pointer,
                          std::initializer_list<const Kind*> kinds, Code code, const Role& role) {
  if (!region) {
    return reject(Rule::invalid_handle, code,
                  fmt::format("{} is {}, which this driver never allocated", role.text(), pointer));
  }
  if (std::ranges::count(kinds, region->identity().kind) == 0) {
    return reject(
        Rule::invalid_handle, code,
        fmt::format("{} is {}, which this call does not free", role.text(), region->describe()),
        {region});
  }
  if (const std::size_t offset = region->offset_of(pointer); offset != 0) {
    return reject(Rule::invalid_handle, code,
                  fmt::format("{} is {} past the start of {}", role.text(), counted(offset, "byte"),
                              region->describe()),
                  {region});
  }
  return require_reference(*region, code, role);
}

}  // namespace gpumock::core
