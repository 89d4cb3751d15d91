// Looking up a platform, and answering a loader's first questions about it.
#pragma once

#include "mock_opencl/objects/platform.hpp"

namespace gpumock::opencl {

// Null means the first, as the specification leaves that to the driver.
Result<Platform&> lookup_platform(cl_platform_id handle);

// Whether a loader has yet to finish asking about this platform. Takes the lock itself.
bool is_being_introduced(cl_platform_id handle);
// clGetPlatformInfo for a loader, which may ask what the platform does not know.
Result<> introduce_platform(cl_platform_id handle, cl_platform_info name, size_t capacity,
                            void* value, size_t* size_out);

}  // namespace gpumock::opencl
