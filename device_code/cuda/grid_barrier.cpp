#include "device_code/cuda/grid_barrier.hpp"

#include <algorithm>

#include "device_code/cuda/ptx/module.hpp"

namespace gpumock::device_code::cuda {
namespace {

// The handle is the address of the cooperative launch's workspace, whose second word counts all
// arrivals.
constexpr std::string_view grid_barrier_ptx = R"(.version 6.0
  .target sm_50
  .address_size 64
  .weak .func (.param .b64 handle) cudaCGGetIntrinsicHandle(.param .b32 scope) {
    .reg .b32 high, low; .reg .b64 address;
    mov.u32 high, %envreg1; mov.u32 low, %envreg2; mov.b64 address, {low, high};
    st.param.b64 [handle], address;
  }
  .weak .func (.param .b32 error) cudaCGSynchronize(.param .b64 handle, .param .b32 flags) {
    .reg .b32 x, y, z, blocks, before, now; .reg .b64 address; .reg .pred p;
    barrier.sync 0;
    mov.u32 x, %tid.x; mov.u32 y, %tid.y; mov.u32 z, %tid.z; or.b32 x, x, y; or.b32 x, x, z;
    setp.ne.u32 p, x, 0; @p bra done;
    mov.u32 x, %nctaid.x; mov.u32 y, %nctaid.y; mov.u32 z, %nctaid.z;
    mul.lo.u32 blocks, x, y; mul.lo.u32 blocks, blocks, z;
    ld.param.b64 address, [handle];
    membar.gl;
    atom.add.u32 before, [address + 4], 1; div.u32 before, before, blocks;
  wait:
    ld.volatile.u32 now, [address + 4]; div.u32 now, now, blocks;
    setp.eq.u32 p, now, before; @p bra wait;
    membar.gl;
  done:
    barrier.sync 0;
    st.param.b32 [error], 0;
  })";

}  // namespace

void add_grid_barrier(Merger& program, const Target& target) {
  if (std::ranges::none_of(program.unit().symbols, [](const Symbol& symbol) {
        return symbol.name == "cudaCGSynchronize" && !symbol.is_defined;
      }))
    return;
  program.merge(ptx::read_relocatable(grid_barrier_ptx, target));
}

}  // namespace gpumock::device_code::cuda
