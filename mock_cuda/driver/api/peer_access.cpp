// Every device can reach every other, as on one NVLink board.
#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/objects/context.hpp"

namespace gpumock::cuda {

Result<> device_can_access_peer(int* can_access, CUdevice device, CUdevice peer) {
  TRY(given(can_access, "canAccessPeer"));
  TRY(lookup_device(device));
  TRY(lookup_device(peer));
  return give(can_access, device != peer ? 1 : 0);
}

Result<> device_get_p2p_attribute(int* value, CUdevice_P2PAttribute attribute, CUdevice source,
                                  CUdevice destination) {
  TRY(given(value, "value"));
  TRY(lookup_device(source));
  TRY(lookup_device(destination));
  REQUIRE(source != destination, CUDA_ERROR_INVALID_DEVICE, "both devices are {}", source);
  switch (number(attribute)) {
    case CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK:
    case CU_DEVICE_P2P_ATTRIBUTE_ONLY_PARTIAL_NATIVE_ATOMIC_SUPPORTED:
      return give(value, 0);
    case CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED:
    case CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED:
    case CU_DEVICE_P2P_ATTRIBUTE_CUDA_ARRAY_ACCESS_SUPPORTED:
      return give(value, 1);
    default:
      return reject_value("attrib", number(attribute));
  }
}

Result<> ctx_enable_peer_access(CUcontext handle, unsigned flags) {
  Context& context = TRY(current_context());
  const Context& peer = TRY(lookup_context(handle, "peerContext"));
  REQUIRE_VALID(flags == 0, "Flags is {}, but must be 0", flags);
  REQUIRE(&peer.device() != &context.device(), CUDA_ERROR_PEER_ACCESS_UNSUPPORTED,
          "both contexts are on {}", peer.device().describe());
  // Libraries enable it without knowing whether another has, and expect this answer.
  if (!context.state.peers.insert(peer.state.id).second) {
    return Failure{CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED};
  }
  return {};
}

Result<> ctx_disable_peer_access(CUcontext handle) {
  Context& context = TRY(current_context());
  TRY(check_unsafe_call());
  const Context& peer = TRY(lookup_context(handle, "peerContext"));
  REQUIRE(context.state.peers.contains(peer.state.id), CUDA_ERROR_PEER_ACCESS_NOT_ENABLED,
          "access to {} is not enabled", peer.describe());
  // Kernels that have yet to finish were launched with access.
  const unsigned long long id = peer.state.id;
  const Ref<Context> kept = &context;
  TRY(context.await_work());
  context.state.peers.erase(id);
  return {};
}

}  // namespace gpumock::cuda
