// NVIDIA's libraries that gpumock has no fake of. It needs no C++ library.
#pragma once

#include <string_view>

namespace gpumock::device_code {

struct VendorLibrary {
  std::string_view stem;  // of its file's name
  const char* title;
  int failure;  // its own code for a failure to start

  // A Python wheel may add a hash to the stem.
  constexpr bool is_in_file(std::string_view path) const {
    path.remove_prefix(path.rfind('/') + 1);
    return path.starts_with(stem) && path.size() > stem.size() &&
           (path[stem.size()] == '.' || path[stem.size()] == '-');
  }
};

// A function that a program must call before the library does anything on a device.
struct FirstCall {
  VendorLibrary library;
  const char* function;
};

namespace vendor {
inline constexpr VendorLibrary cudnn{"libcudnn", "cuDNN", 1001};
inline constexpr VendorLibrary cufft{"libcufft", "cuFFT", 5};
inline constexpr VendorLibrary curand{"libcurand", "cuRAND", 203};
inline constexpr VendorLibrary cusparse{"libcusparse", "cuSPARSE", 1};
inline constexpr VendorLibrary cusparselt{"libcusparseLt", "cuSPARSELt", 1};
inline constexpr VendorLibrary cusolver{"libcusolver", "cuSOLVER", 1};
inline constexpr VendorLibrary cusolvermg{"libcusolverMg", "cuSOLVERMg", 1};
inline constexpr VendorLibrary nccl{"libnccl", "NCCL", 1};
inline constexpr VendorLibrary cutensor{"libcutensor", "cuTENSOR", 1};
inline constexpr VendorLibrary nvjpeg{"libnvjpeg", "nvJPEG", 1};
}  // namespace vendor

inline constexpr FirstCall first_calls[] = {
    {vendor::cudnn, "cudnnCreate"},
    {vendor::cufft, "cufftCreate"},
    {vendor::cufft, "cufftPlan1d"},
    {vendor::cufft, "cufftPlan2d"},
    {vendor::cufft, "cufftPlan3d"},
    {vendor::cufft, "cufftPlanMany"},
    {vendor::curand, "curandCreateGenerator"},
    {vendor::cusparse, "cusparseCreate"},
    {vendor::cusparselt, "cusparseLtInit"},
    {vendor::cusolver, "cusolverDnCreate"},
    {vendor::cusolver, "cusolverSpCreate"},
    {vendor::cusolver, "cusolverRfCreate"},
    {vendor::cusolvermg, "cusolverMgCreate"},
    {vendor::nccl, "ncclGetUniqueId"},
    {vendor::nccl, "ncclCommInitRank"},
    {vendor::nccl, "ncclCommInitRankConfig"},
    {vendor::nccl, "ncclCommInitRankScalable"},
    {vendor::nccl, "ncclCommInitAll"},
    {vendor::cutensor, "cutensorCreate"},
    {vendor::nvjpeg, "nvjpegCreate"},
    {vendor::nvjpeg, "nvjpegCreateSimple"},
    {vendor::nvjpeg, "nvjpegCreateEx"},
    {vendor::nvjpeg, "nvjpegCreateExV2"},
};

}  // namespace gpumock::device_code
