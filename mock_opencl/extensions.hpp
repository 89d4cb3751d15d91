// Extension functions. Each platform hands out addresses of its own, so that a call can be traced
// to the platform that its address was fetched from.
#pragma once

#include <array>
#include <string_view>

#include "core/config/options.hpp"
#include "mock_opencl/entry_points.hpp"

namespace gpumock::opencl {

struct ExtensionFunction {
  using Addresses = std::array<void*, core::max_platforms>;

  std::string_view name;
  std::string_view extension;
  Addresses by_platform;
};

void add_extension_function(const ExtensionFunction& function);
// The functions by which a loader starts a driver; null for any other name.
void* loader_function(std::string_view name);

// Marks this thread's call as having come through that platform's address.
class ThroughPlatform {
 public:
  explicit ThroughPlatform(unsigned platform_index);
  ThroughPlatform(const ThroughPlatform&) = delete;
  ThroughPlatform& operator=(const ThroughPlatform&) = delete;
  ~ThroughPlatform();

 private:
  int outer_;
};

// Raises wrong-platform if the call's first handle is another platform's, or if its platform does
// not advertise the extension. A bad handle is left for the entry point to report.
Result<> check_extension_call(const void* subject, std::string_view extension);

}  // namespace gpumock::opencl
