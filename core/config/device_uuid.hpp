// Programs that use several APIs match their devices by UUID, so the fakes share one.
#pragma once

#include <fmt/core.h>

#include <string>

namespace gpumock::core {

// Its 16 bytes. The first two tell devices apart, since people abbreviate a UUID to its start.
inline std::string device_uuid(unsigned index) { return fmt::format("{:02}gpumock-device", index); }

}  // namespace gpumock::core
