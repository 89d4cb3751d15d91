#include "mock_cuda/runtime/abi/entry_points.hpp"

namespace gpumock::cudart {

Result<> stream_create(cudaStream_t* stream) { return driver(&Driver::cuStreamCreate, stream, 0U); }

Result<> event_create(cudaEvent_t* event) { return driver(&Driver::cuEventCreate, event, 0U); }

Result<> event_elapsed_time(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  REQUIRE_VALID(milliseconds, "ms is null");
  return driver(&Driver::cuEventElapsedTime, milliseconds, start, end);
}

}  // namespace gpumock::cudart
