#include "mock_opencl/objects/destructor_callbacks.hpp"

#include "core/sim/driver_threads.hpp"
#include "core/sim/executor.hpp"

namespace gpumock::opencl {

void DestructorCallbacks::on_death(const core::Object& object) {
  awaits_commands_ = !callbacks_.empty() && object.outlives_its_handle();
  if (awaits_commands_) core::executor().begin_awaiting_retirement();
}

void DestructorCallbacks::on_retire() {
  if (awaits_commands_) core::executor().end_awaiting_retirement();
  for (; !callbacks_.empty(); callbacks_.pop_back()) {
    core::post_destructor_callback(std::move(callbacks_.back()));
  }
}

}  // namespace gpumock::opencl
