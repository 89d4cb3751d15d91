// The values that the back end passes to CUDA and HIP. Tests compare them with the vendors'
// headers.
#pragma once

namespace gpumock::rt::detail::streams {

// The same in both.
constexpr int invalid_value = 1;
constexpr int not_ready = 600;
constexpr unsigned non_blocking_stream = 1;
constexpr unsigned event_without_timing = 2;
constexpr int function_max_threads = 0;
constexpr int relaxed_capture = 2;
constexpr int not_capturing = 0;
constexpr int actively_capturing = 1;
constexpr unsigned replace_dependencies = 1;
constexpr unsigned unsynchronised_destructor = 1;

constexpr int cuda_compute_units = 16;
constexpr int cuda_max_threads = 1;
constexpr int cuda_error_log = 5;
constexpr int cuda_error_log_size = 6;

constexpr int hip_compute_units = 63;
constexpr int hip_max_threads = 56;

}  // namespace gpumock::rt::detail::streams
