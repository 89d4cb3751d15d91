#include "mock_hip/objects/visible_devices.hpp"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <optional>
#include <sstream>

#include "core/os/libraries.hpp"
#include "core/support/text.hpp"
#include "mock_hip/profile.hpp"

namespace gpumock::hip {
namespace {

using Places = std::vector<unsigned>;

constexpr std::string_view uuid_prefix = "GPU-";

std::string uuid_name(unsigned place) { return std::string(uuid_prefix) + uuid_digits(place); }

const char* rocr_list() { return std::getenv("ROCR_VISIBLE_DEVICES"); }

// An empty one counts as unset.
const char* hip_list() {
  for (const char* name : {"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"}) {
    if (const char* list = std::getenv(name); list && *list != '\0') return list;
  }
  return nullptr;
}

// A number, or the start of exactly one UUID, in either case.
std::optional<unsigned> named_for_rocr(const std::string& entry, const Places& all) {
  char* end = nullptr;
  const unsigned long index = std::strtoul(entry.c_str(), &end, 0);
  if (!entry.empty() && *end == '\0' && index < all.size()) return all[index];
  const auto fits = [&](unsigned place) {
    return entry.size() > uuid_prefix.size() &&
           strncasecmp(uuid_name(place).c_str(), entry.c_str(), entry.size()) == 0;
  };
  if (std::ranges::count_if(all, fits) != 1) return {};
  return *std::ranges::find_if(all, fits);
}

// A number in its plain spelling, or the first device whose UUID starts so.
std::optional<unsigned> named_for_hip(const std::string& entry, const Places& all) {
  for (size_t index = 0; index < all.size(); ++index) {
    if (entry == std::to_string(index) ||
        (entry.starts_with(uuid_prefix) && uuid_name(all[index]).starts_with(entry)))
      return all[index];
  }
  return {};
}

// Both lists end at the first entry that names no device. This one also ends at a repeated one.
Places chosen_by_rocr(const char* list, const Places& all) {
  Places chosen;
  std::istringstream entries(list);
  for (std::string entry; std::getline(entries, entry, ',');) {
    const auto place = named_for_rocr(std::string(core::trim(entry)), all);
    if (!place || std::ranges::count(chosen, *place) != 0) break;
    chosen.push_back(*place);
  }
  return chosen;
}

Places chosen_by_hip(const char* list, const Places& all) {
  Places chosen;
  std::istringstream entries(list);
  for (std::string entry; std::getline(entries, entry, ',');) {
    const auto place = named_for_hip(entry, all);
    if (!place) break;
    if (std::ranges::count(chosen, *place) == 0) chosen.push_back(*place);
  }
  return chosen;
}

}  // namespace

std::string uuid_digits(unsigned place) {
  return fmt::format("{:016x}", 0x67706d6f636b0000 + place);
}

// HIP chooses among the devices that the runtime below it has left.
Places read_visible_devices() {
  Places places(profile().devices);
  std::iota(places.begin(), places.end(), 0U);
  if (const char* list = rocr_list()) places = chosen_by_rocr(list, places);
  if (const char* list = hip_list()) places = chosen_by_hip(list, places);
  return places;
}

// A program that was linked against the fake must not pass for one that ran on hardware.
bool has_devices() {
  static const bool has = !core::wants_real_drivers() &&
                          !((rocr_list() || hip_list()) && read_visible_devices().empty());
  return has;
}

}  // namespace gpumock::hip
