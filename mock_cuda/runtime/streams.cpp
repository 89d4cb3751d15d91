#include "mock_cuda/runtime/entry_points.hpp"

namespace gpumock::cudart {

Result<> stream_create(cudaStream_t* stream) { return driver(cuStreamCreate, stream, 0U); }

Result<> event_create(cudaEvent_t* event) { return driver(cuEventCreate, event, 0U); }

}  // namespace gpumock::cudart
