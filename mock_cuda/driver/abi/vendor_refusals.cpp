#include "mock_cuda/driver/abi/vendor_refusals.hpp"

#include <array>
#include <utility>

#include "core/calls/call.hpp"
#include "core/ledger/reject.hpp"

namespace gpumock::cuda {
namespace {

using device_code::first_calls;

// It is not registered, since these calls take no faults and no spies.
constinit core::Api vendor_api{.names = {"cuda"}};

template <std::size_t index>
int refuse_first_call() {
  static constinit core::EntryPoint entry{
      {first_calls[index].function, &vendor_api.names}, &vendor_api, core::Coverage::not_modelled};
  const device_code::VendorLibrary& library = first_calls[index].library;
  core::Call call(entry, nullptr);
  call.set_code(
      core::reject(core::Rule::unsupported_call, library.failure, explain_missing_library(library))
          .code);
  return library.failure;
}

template <std::size_t... index>
constexpr auto all_refusals(std::index_sequence<index...> /*indices*/) {
  return std::array{refuse_first_call<index>...};
}

}  // namespace

std::string explain_missing_library(const device_code::VendorLibrary& library) {
  return fmt::format(
      "the program uses {0}, which cannot run on the fake driver; of NVIDIA's libraries that "
      "need a device, gpumock has cuBLAS, cuBLASLt and NVML. To fix: turn {0} off in the program, "
      "or leave the tests that need it to a GPU",
      library.title);
}

}  // namespace gpumock::cuda

// For the preloaded library: the function that stands for first_calls[index].
extern "C" [[gnu::visibility("default")]] void* gpumock_cuda_refusal(std::size_t index) {
  using namespace gpumock::cuda;
  static constexpr auto refusals = all_refusals(std::make_index_sequence<std::size(first_calls)>());
  return reinterpret_cast<void*>(refusals.at(index));
}
