#include "streams/vendor.hpp"

namespace gpumock::rt::detail::streams {
namespace {

// HIP took over CUDA's numbers.
errc meaning_of(int code) {
  switch (code) {
    case invalid_value:
    case 17:   // invalid device pointer
    case 101:  // invalid device
    case 201:  // invalid context
    case 400:  // invalid handle
    case 401:  // illegal state
      return errc::invalid;
    case 2:
      return errc::memory_allocation;
    case 9:    // invalid configuration
    case 701:  // launch out of resources
      return errc::nd_range;
    case 98:  // invalid device function
      return errc::kernel;
    case 200:  // invalid image
    case 209:  // no binary for this GPU
    case 218:  // invalid PTX
    case 222:  // unsupported PTX version
    case 300:  // invalid source
      return errc::build;
    case 700:  // illegal address
    case 702:  // launch timeout
    case 710:  // assertion
    case 714:  // hardware stack error
    case 715:  // illegal instruction
    case 716:  // misaligned address
    case 717:  // invalid address space
    case 718:  // invalid program counter
    case 719:  // launch failed
      return errc::event;
    case 221:  // no JIT compiler
    case 801:  // not supported
      return errc::feature_not_supported;
    default:
      return code >= 900 && code <= 908 ? errc::invalid : errc::runtime;  // those break a capture
  }
}

}  // namespace

vendor::vendor(const vendor_facts& about, driver_library opened)
    : facts(about), library_(std::move(opened)) {
  const bool is_cuda = facts.which == backend::cuda;
#define FUNCTION(member, cuda_symbol, hip_symbol, ...) \
  resolve(member, is_cuda ? #cuda_symbol : #hip_symbol);
#include "streams/functions.def"
#undef FUNCTION
}

void vendor::start() const {
  library_.require_usable();
  // Whatever the reason, the other back ends must stay usable.
  if (const int code = init.unchecked(0)) {
    throw exception(errc::platform, failure(init.name, code).what(), init.name.c_str(), code);
  }
}

void throw_failure(const vendor& api, const std::string& call, int code) {
  throw api.failure(call, code);
}

exception vendor::failure(const std::string& call, int code, const std::string& subject) const {
  const char* name = error_name(code);
  std::string message = call + " failed with " + (name ? name : "an unknown code") + " (" +
                        std::to_string(code) + ')';
  if (!subject.empty()) message += " for " + subject;
  return {meaning_of(code), message, call.c_str(), code};
}

}  // namespace gpumock::rt::detail::streams
