// What `gpumock compare` holds two runs to: each call that failed, and the bytes that each
// transfer fetched. A run's processes append them to one file, as lines of JSON.
#pragma once

#include "core/order/activity.hpp"

namespace gpumock::core {

inline constexpr const char* recording_variable = "GPUMOCK_RECORDING";

// It needs no lock.
extern const bool is_recording;

// Who made a call, which decides whether the other run can have it too.
enum class Caller : std::uint8_t {
  program,
  runtime,  // NVIDIA's, whose calls a fake answers before they reach the driver
  vendor,   // its other libraries, whose calls and transfers are not the program's
};

// For the current call. Unless a layer has said otherwise, its name tells who made it.
void set_recorded_caller(Caller caller);
void record_call(Code code);
// For bytes that have arrived. Without `first`, they could not be waited for, and equal any.
void record_fetch(const Activity& transfer, const std::byte* first, const Shape& shape);

}  // namespace gpumock::core
