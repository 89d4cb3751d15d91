// What the cases of the runtime API start from. They make it through the runtime alone.
#pragma once
#include "support/graph_tools.hpp"
#include "support/registered_code.hpp"

namespace conformance {

constexpr auto H2H = cudaMemcpyHostToHost;
constexpr auto H2D = cudaMemcpyHostToDevice;
constexpr auto D2H = cudaMemcpyDeviceToHost;
constexpr auto D2D = cudaMemcpyDeviceToDevice;
constexpr auto ANY = cudaMemcpyDefault;
constexpr cudaMemLocation device_0{cudaMemLocationTypeDevice, 0};

std::string show(cudaError_t result);

// Besides these, it makes ctx, s, t, nb, e, f, pinned, pool and g.
inline char *a, *b, *managed;
inline RegisteredCode code;
void set_up_runtime();
// Skips the case if there was no nvcc.
void find_registered_code();

// Device to device: 2 layers of 2 rows of 16 bytes from b to a, with a pitch of 64 and 4 rows.
cudaMemcpy3DParms box_copy();
cudaKernelNodeParams noop_node();
std::string describe(const cudaMemcpy3DParms& copy);

}  // namespace conformance
