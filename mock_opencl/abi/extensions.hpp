// Extension functions. Each platform hands out addresses of its own, so that a call can be traced
// to the platform that its address was fetched from.
#pragma once

#include <array>
#include <string_view>

#include "core/config/options.hpp"
#include "mock_opencl/abi/entry_points.hpp"

namespace gpumock::opencl {

class Platform;

// A function as it is from one revision of its extension on.
struct ExtensionFunction {
  using Addresses = std::array<void*, core::max_platforms>;

  core::EntryPoint* entry;
  std::string_view extension;
  cl_version since;
  core::AnyFunction original;
  Addresses by_platform;
};

// A function's revisions must come in order.
void add_extension_function(const ExtensionFunction& function);
// A spy has one signature for a function, so it gets that of this platform's revision.
void choose_originals_for(const Platform& platform);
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
