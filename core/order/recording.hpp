// Records what `gpumock compare` compares: each call that failed, and a checksum of the bytes that
// each transfer fetched. All processes of a run append to one file, as lines of JSON.
#pragma once

#include "core/order/activity.hpp"

namespace gpumock::core {

inline constexpr const char* recording_variable = "GPUMOCK_RECORDING";

// It needs no lock.
extern const bool is_recording;

// Who made a call. That decides whether the fakes and a real driver can both be expected to see it.
enum class Caller : std::uint8_t {
  program,
  runtime,  // NVIDIA's, whose calls a fake answers before they reach the driver
  vendor,   // its other libraries, whose calls and transfers are not the program's
};

// Applies to the current call. Without this, the caller is inferred from the function's name.
void set_recorded_caller(Caller caller);
void record_call(Code code);
// Call this once the bytes have arrived. `first` is null if they could not be waited for; the entry
// then matches any bytes.
void record_fetch(const Activity& transfer, const std::byte* first, const Shape& shape);

}  // namespace gpumock::core
