// What a kernel's bad use of a surface or a texture does to its context.
#include "support/array_tools.hpp"

namespace conformance::texture_faults {

// The instruction has the object in h, and leaves a word in r.
static CUfunction kernel_with(const std::string& instruction) {
  cuModuleLoadData(&mod, ptx(".entry use(.param .u64 object, .param .u64 result) {"
                             ".reg .b64 h, p; .reg .b32 r, q; mov.b32 r, 7;"
                             "ld.param.u64 h, [object]; ld.param.u64 p, [result];" +
                             instruction + "; st.global.b32 [p], r; }")
                             .c_str());
  return function("use");
}

static CUresult start(CUfunction kernel, CUtexObject object) {
  void* arguments[] = {&object, &d};
  return cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, s, arguments, nullptr);
}

static void on_surface(const std::string& instruction, size_t depth = 0, unsigned flags = 0) {
  set_up();
  const auto resource = resource_of(new_array(8, 4, depth, flags | SURFACE));
  CUsurfObject surface = 0;
  cuSurfObjectCreate(&surface, &resource);
  SEE(start(kernel_with(instruction), surface));
  SEE(cuCtxSynchronize());
}

CASE(surface_last_element) { on_surface("sust.b.2d.b32.trap [h, {28, 3}], {r}"); }
CASE(surface_write_past_row) { on_surface("sust.b.2d.b32.trap [h, {32, 0}], {r}"); }
CASE(surface_read_past_column) { on_surface("suld.b.2d.b32.trap {r}, [h, {0, 4}]"); }
CASE(surface_read_before_row) { on_surface("suld.b.2d.b32.trap {r}, [h, {-4, 0}]"); }
CASE(surface_misaligned_read) { on_surface("suld.b.2d.b32.trap {r}, [h, {2, 0}]"); }
CASE(surface_misaligned_write) { on_surface("sust.b.2d.b32.zero [h, {2, 0}], {r}"); }
CASE(surface_misaligned_clamp) { on_surface("suld.b.2d.b32.clamp {r}, [h, {2, 0}]"); }
CASE(surface_misaligned_outside) { on_surface("suld.b.2d.b32.zero {r}, [h, {66, 0}]"); }
CASE(surface_reduction_outside) { on_surface("sured.b.add.2d.u32.trap [h, {32, 0}], r"); }
CASE(surface_past_layers) { on_surface("suld.b.a2d.b32.trap {r}, [h, {2, 0, 0, 0}]", 2, LAYERED); }
CASE(surface_2d_as_1d) { on_surface("suld.b.1d.b32.trap {r}, [h, {0}]"); }
CASE(surface_2d_as_3d) { on_surface("suld.b.3d.b32.trap {r}, [h, {0, 0, 0, 0}]"); }
CASE(surface_2d_as_layers) { on_surface("suld.b.a2d.b32.trap {r}, [h, {0, 0, 0, 0}]"); }
CASE(surface_3d_as_2d) { on_surface("suld.b.2d.b32.trap {r}, [h, {0, 0}]", 2); }
CASE(surface_layers_as_2d) { on_surface("suld.b.2d.b32.trap {r}, [h, {0, 0}]", 2, LAYERED); }
CASE(surface_layers_as_3d) { on_surface("suld.b.3d.b32.trap {r}, [h, {0, 0, 1, 0}]", 2, LAYERED); }
CASE(surface_null) { on_surface("mov.b64 h, 0; suld.b.2d.b32.trap {r}, [h, {0, 0}]"); }

CASE(texture_null) {
  set_up();
  SEE(start(kernel_with("tex.2d.v4.u32.s32 {r, q, q, q}, [h, {0, 0}]"), 0));
  SEE(cuCtxSynchronize());
  SEE(word(d));
}

static CUarray array_holding(unsigned value) {
  CUarray array = new_array(1, 0, 0, 0, U32);
  cuMemcpyHtoA(array, 0, &value, sizeof value);
  return array;
}

CASE(texture_destroyed_after_launch) {
  set_up();
  CUfunction kernel = kernel_with("tex.1d.v4.u32.s32 {r, q, q, q}, [h, {0}]");
  const auto first = resource_of(array_holding(11)), second = resource_of(array_holding(22));
  EACH(int, is_replaced, 0, 1) {
    const CUtexObject texture = new_texture(first);
    start(kernel, texture);
    cuCtxSynchronize();
    {
      const Hold hold(s, 500);
      start(kernel, texture);
      cuTexObjectDestroy(texture);
      if (is_replaced) new_texture(second);
      SEE(hold.expired());
    }
    SEE(word(d));
  }
}

CASE(texture_destroyed_before_launch) {
  set_up();
  CUfunction kernel = kernel_with("tex.1d.v4.u32.s32 {r, q, q, q}, [h, {0}]");
  const CUtexObject texture = new_texture(resource_of(array_holding(11)));
  cuTexObjectDestroy(texture);
  start(kernel, texture);
  SEE(cuCtxSynchronize());
  SEE(word(d));
}

}  // namespace conformance::texture_faults
