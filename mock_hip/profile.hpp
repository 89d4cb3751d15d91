// Reads the "hip" section of a profile.
#pragma once

#include <cstddef>
#include <map>
#include <string>

namespace gpumock::core {
class Setting;
}

namespace gpumock::hip {

struct Profile {
  std::string name;
  std::string target;  // "gfx90a:sramecc+:xnack-"
  unsigned devices = 1;
  std::size_t total_memory = 0;
  // What limits occupancy.
  unsigned simds_per_unit = 0;
  unsigned vector_registers = 0;  // of a SIMD, for each lane
  unsigned scalar_registers = 0;
  std::map<int, int> attributes;  // every one that HIP answers
};

// The first use fixes the machine's shape.
const Profile& profile();
// Every device is alike in these.
inline unsigned limit(int attribute) { return profile().attributes.at(attribute); }

// Throws core::InputError.
void check_profile(const core::Setting& section);

}  // namespace gpumock::hip
