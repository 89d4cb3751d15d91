// Reads the "cuda" section of a profile.
#pragma once

#include <cstddef>
#include <map>
#include <string>

namespace gpumock::core {
class Setting;
}

namespace gpumock::cuda {

struct Profile {
  std::string name;
  unsigned devices = 1;
  int driver_version = 0;
  unsigned newest_ptx = 0;
  std::size_t total_memory = 0;
  std::size_t context_memory = 0;   // what each context takes for itself
  std::size_t reserved_memory = 0;  // what the driver keeps beyond the total, which only NVML shows
  std::string driver_release;
  std::map<int, int> attributes;
  std::map<int, std::size_t> limits;  // as a new context has them, but for the unsupported
  int greatest_stream_priority = 0;
  int last_attribute = 0;  // later ones are unknown to this driver
};

// The first use fixes the machine's shape.
const Profile& profile();
// Every device is alike in these.
inline int limit(int attribute) { return profile().attributes.at(attribute); }

// Throws core::InputError.
void check_profile(const core::Setting& section);

}  // namespace gpumock::cuda
