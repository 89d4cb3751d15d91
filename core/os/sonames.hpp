// The file names of the fakes, by target. cmake/Fakes.cmake reads them from here.
#pragma once

namespace gpumock::core::sonames {

inline constexpr const char* mock_opencl = "libmock_opencl.so";
inline constexpr const char* mock_level_zero = "libmock_level_zero.so";
inline constexpr const char* mock_cuda = "libcuda.so.1";
inline constexpr const char* mock_cudart = "libcudart.so.13";
inline constexpr const char* mock_cudart_12 = "libcudart.so.12";
inline constexpr const char* cuda_preload = "libgpumock_preload.so";
inline constexpr const char* mock_cublas = "libcublas.so.13";
inline constexpr const char* mock_cublas_12 = "libcublas.so.12";
inline constexpr const char* mock_cublas_lt = "libcublasLt.so.13";
inline constexpr const char* mock_cublas_lt_12 = "libcublasLt.so.12";
inline constexpr const char* mock_cublas_implementation = "libmock_cublas.so";
inline constexpr const char* mock_nvml = "libnvidia-ml.so.1";
inline constexpr const char* mock_hip = "libamdhip64.so.5";
inline constexpr const char* mock_hip_6 = "libamdhip64.so.6";
inline constexpr const char* mock_hip_7 = "libamdhip64.so.7";
inline constexpr const char* mock_hiprtc = "libhiprtc.so.5";
inline constexpr const char* mock_hiprtc_6 = "libhiprtc.so.6";
inline constexpr const char* mock_hiprtc_7 = "libhiprtc.so.7";
inline constexpr const char* mock_hip_implementation = "libmock_hip.so";

inline constexpr const char* opencl_layer = "libgpumock_opencl_layer.so";
inline constexpr const char* cuda_layer = "libgpumock_cuda_layer.so";

// Those that a program names itself, with no loader in between. Each follows what it needs.
inline constexpr const char* linked_drivers[] = {
    mock_cuda,   mock_cudart,    mock_cudart_12, mock_cublas_lt, mock_cublas_lt_12,
    mock_cublas, mock_cublas_12, mock_nvml,      mock_hip_7,     mock_hip_6,
    mock_hip,    mock_hiprtc_7,  mock_hiprtc_6,  mock_hiprtc};

}  // namespace gpumock::core::sonames
