#include "mock_cuda/driver/objects/visible_devices.hpp"

#include <cctype>
#include <cstdlib>
#include <numeric>
#include <optional>

#include "core/config/device_uuid.hpp"
#include "mock_cuda/driver/profile.hpp"

namespace gpumock::cuda {
namespace {

constexpr std::string_view uuid_prefixes[] = {"GPU-", "MIG-"};
constexpr size_t uuid_digits = 32;

bool is_uuid_entry(std::string_view entry) {
  return std::ranges::any_of(uuid_prefixes, [&](auto prefix) { return entry.starts_with(prefix); });
}

// Whatever follows the number is ignored.
std::optional<unsigned> device_by_index(const std::string& entry) {
  char* end = nullptr;
  const auto index = static_cast<unsigned>(std::strtoul(entry.c_str(), &end, 10));
  if (end == entry.c_str() || index >= profile().devices) return {};
  return index;
}

std::string hexadecimal_uuid(unsigned index) {
  std::string digits;
  for (const unsigned char byte : core::device_uuid(index)) digits += fmt::format("{:02x}", byte);
  return digits;
}

// The start of a UUID is enough if it fits one device. Dashes may be anywhere, and whatever follows
// a whole UUID is ignored.
std::optional<unsigned> device_by_uuid(std::string_view entry) {
  if (!is_uuid_entry(entry)) return {};
  std::string digits;
  for (const unsigned char letter : entry.substr(uuid_prefixes[0].size())) {
    if (letter != '-' && digits.size() < uuid_digits)
      digits += static_cast<char>(std::tolower(letter));
  }
  std::optional<unsigned> found;
  for (unsigned index = 0; index < profile().devices && !digits.empty(); ++index) {
    if (!hexadecimal_uuid(index).starts_with(digits)) continue;
    if (found) return {};
    found = index;
  }
  return found;
}

// The list ends at the first entry that names no device, or is of another kind than the first.
Result<std::vector<unsigned>> listed_devices(const std::string& list) {
  std::vector<unsigned> indices;
  for (size_t start = 0; start <= list.size();) {
    const size_t end = std::min(list.find(',', start), list.size());
    const std::string entry = list.substr(start, end - start);
    const std::optional<unsigned> index =
        is_uuid_entry(list) ? device_by_uuid(entry) : device_by_index(entry);
    if (!index) break;
    REQUIRE(std::ranges::count(indices, *index) == 0, CUDA_ERROR_INVALID_DEVICE,
            "CUDA_VISIBLE_DEVICES is \"{}\", which names device {} twice", list, *index);
    indices.push_back(*index);
    start = end + 1;
  }
  // That is how a program is kept off the GPUs, and so no mistake.
  if (indices.empty()) return Failure{CUDA_ERROR_NO_DEVICE};
  return indices;
}

}  // namespace

Result<std::vector<unsigned>> read_visible_devices() {
  // The devices are all alike, so both orders are that of their buses.
  if (const char* variable = std::getenv("CUDA_DEVICE_ORDER")) {
    const std::string_view order = variable;
    REQUIRE(order == "FASTEST_FIRST" || order == "PCI_BUS_ID", CUDA_ERROR_INVALID_DEVICE,
            "CUDA_DEVICE_ORDER is \"{}\", but must be FASTEST_FIRST or PCI_BUS_ID", order);
  }
  if (const char* list = std::getenv("CUDA_VISIBLE_DEVICES")) return listed_devices(list);
  std::vector<unsigned> all(profile().devices);
  std::iota(all.begin(), all.end(), 0U);
  return all;
}

}  // namespace gpumock::cuda
