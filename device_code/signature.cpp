#include "device_code/signature.hpp"

#include <algorithm>

#include "core/support/checked_math.hpp"
#include "core/support/text.hpp"

namespace gpumock::device_code {

std::size_t volume_of(const Extents& extents) {
  return core::saturating_multiply(core::saturating_multiply(extents[0], extents[1]), extents[2]);
}

Extents choose_group_size(const KernelSignature& kernel, const Extents& range,
                          const Extents& max_extents, std::size_t max_items) {
  if (kernel.requires_group_size()) return kernel.required_group_size;
  Extents group{1, 1, 1};
  for (std::size_t axis = 0; axis < group.size(); ++axis) {
    const std::size_t items = std::max<std::size_t>(range[axis], 1);
    std::size_t size = std::min({items, max_extents[axis], max_items / volume_of(group)});
    while (items % size != 0) --size;
    group[axis] = size;
  }
  return group;
}

std::string source_name_of(const std::string& symbol) {
  const std::string full = core::demangled(symbol.c_str());
  if (full == symbol) return {};
  constexpr std::string_view sycl_preamble = "typeinfo name for ";
  if (full.starts_with(sycl_preamble)) return full.substr(sycl_preamble.size());
  // The name lies between the return type, which only templates have, and the parameters.
  std::size_t end = full.size();
  std::size_t start = end;
  for (int depth = 0; start > 0 && (depth > 0 || full[start - 1] != ' '); --start) {
    const char letter = full[start - 1];
    depth += letter == ')' || letter == '>' ? 1 : letter == '(' || letter == '<' ? -1 : 0;
    if (depth == 0 && end == full.size()) end = start - 1;
  }
  return full.substr(start, end - start);
}

}  // namespace gpumock::device_code
