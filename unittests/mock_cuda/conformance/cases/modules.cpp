// Loading PTX, cubins and fatbins as modules and libraries.
#include <algorithm>

#include "support/fixture.hpp"

namespace conformance::modules {

static const std::string bare_entry = ".visible .entry bare() { ret; }";

static CUresult load_text(const std::string& text) { return cuModuleLoadData(made, text.c_str()); }

static CUresult load_library(CUlibrary* library, const void* code) {
  return cuLibraryLoadData(library, code, nullptr, nullptr, 0, nullptr, nullptr, 0);
}

// A library is loaded lazily, so a bad image may be noticed only at a later step.
static std::string load_and_use_library(const void* code) {
  CUlibrary library = nullptr;
  CUmodule module = nullptr;
  CUkernel kernel = nullptr;
  const CUresult result = load_library(&library, code);
  if (result != CUDA_SUCCESS) return show(result);
  const CUresult lookup = cuLibraryGetKernel(&kernel, library, "noop");
  return "loaded, kernel " + show(lookup) + ", module " +
         show(cuLibraryGetModule(&module, library));
}

static void load_every_way(std::string data) {
  const TemporaryFile file(data);
  SEE(cuModuleLoad(made, file.path()));
  // The driver is not told the size, and reads as far as the headers say.
  data.append(MiB, '\0');
  SEE(cuModuleLoadData(made, data.data()));
  SEE(cuModuleLoadFatBinary(made, data.data()));
  SEE(load_and_use_library(data.data()));
}

CASE(ptx_headers) {
  set_up();
  EACH(const char*, version, "1.0", "6.0", "7.7", "7.8", "7.9", "8.8", "8.9", "9.0", "9.1", "99.0",
       "8", "x") {
    SEE(load_text(ptx(bare_entry, version)));
  }
  EACH(const char*, target, "sm_10", "sm_20", "sm_35", "sm_50", "sm_75", "sm_89", "sm_90a", "sm_91",
       "sm_100", "sm_120", "sm_999", "compute_90", "sm_90, debug", "gfx90a") {
    SEE(load_text(ptx(bare_entry, "9.0", target)));
  }
  EACH(const char*, start, "", " ", "// comment ", ".version 8.0 ", ".target sm_90 .version 8.0 ",
       ".version 8.0 .target sm_90 ", ".version 8.0 .target sm_90 .address_size 32 ",
       "/* comment */ .version 8.0 .target sm_90 .address_size 64 ",
       "x .version 8.0 .target sm_90 .address_size 64 ") {
    SEE(load_text(start + bare_entry));
  }
  SEE(load_text("// comment\n\n\t" + ptx(bare_entry)));
}

CASE(ptx_bodies) {
  set_up();
  EACH(const char*, body, "", "garbage", ".entry a() { ret; }", ".entry a { ret; }",
       ".entry a() { }", ".entry a() { ret;", ".entry a() { ret }", ".entry a() { bogus; }",
       ".entry a() { mov.u32 %r1, 0; }", ".entry a() { bra nowhere; }", ".entry a(", ".entry a();",
       ".entry a() { ret; } .entry a() { ret; }", ".entry a() { ret; } }",
       ".entry a(.param .u33 p) { ret; }", ".entry a(.param .u32 p, .param .u32 p) { ret; }",
       ".entry a(.param .align 3 .b8 p[4]) { ret; }", ".entry a(.param .b8 p[32764]) { ret; }",
       ".entry a(.param .b8 p[4352]) { ret; }", ".entry a(.param .b8 p[4353]) { ret; }",
       ".extern .func b(); .entry a() { call b; }", ".extern .func b(); .entry a() { ret; }",
       ".extern .global .u32 v; .entry a() { st.global.u32 [v], 1; }",
       ".global .u32 v; .global .u32 v;", ".const .b8 v[65537];",
       ".entry a() { .shared .b8 v[49153]; st.volatile.shared.u8 [v], 1; }", "/* open") {
    SEE(load_text(ptx(body)));
  }
  EACH(int, size, 32764, 32765) {
    SEE(load_text(ptx(".entry a(.param .b8 p[" + show(size) + "]) { ret; }", "8.1")));
  }
}

CASE(bad_text) {
  set_up();
  EACH(const char*, text, "", "not a module", ".version", ".version 99.0 .target sm_90") {
    load_every_way(text);
  }
  {
    const Label label("half of the PTX");
    load_every_way(std::string(kernels_ptx, 200));
  }
  {
    const Label label("whole PTX");
    load_every_way(kernels_ptx);
  }
  SEE(cuModuleLoadData(made, nullptr));
  SEE(cuModuleLoadData(nullptr, kernels_ptx));
  SEE(cuModuleLoadFatBinary(made, nullptr));
  SEE(cuModuleLoad(made, nullptr));
  SEE(cuModuleLoad(nullptr, "/absent"));
  SEE(cuModuleUnload(nullptr));
  SEE(load_library(made, nullptr));
  SEE(load_library(nullptr, kernels_ptx));
  SEE(cuLibraryUnload(nullptr));
  EACH(const char*, path, "/absent", "") {
    SEE(cuModuleLoad(made, path));
    SEE(cuLibraryLoadFromFile(made, path, nullptr, nullptr, 0, nullptr, nullptr, 0));
  }
}

CASE(binary_images) {
  set_up();
  EACH(std::string, name, "sm_90.cubin", "sm_90a.cubin", "sm_80.cubin", "sm_100.cubin",
       "relocatable.cubin", "sm_90.fatbin", "sm_80_and_ptx.fatbin", "sm_80_only.fatbin",
       "sm_100_and_ptx.fatbin", "compressed.fatbin") {
    load_every_way(image(name));
  }
  const std::string fatbin = image("sm_90.fatbin");
  const struct {
    int magic, version;
    const void* data;
    const void* unused;
  } wrapper{0x466243b1, 1, fatbin.data(), nullptr};
  SEE(cuModuleLoadData(made, &wrapper));
  SEE(cuModuleLoadFatBinary(made, &wrapper));
  SEE(load_and_use_library(&wrapper));
}

// The driver is not told an image's size, and follows its headers blindly. So the damage here
// leaves sizes and offsets alone: a fatbin entry of size zero, for one, keeps the driver spinning.
CASE(damaged_images) {
  set_up();
  const auto load_padded = [](const std::string& data) {
    return load_text(data + std::string(MiB, 0));
  };
  const std::string cubin = image("sm_90.cubin"), fatbin = image("sm_90.fatbin");
  EACH(size_t, kept, 4, 16, 64) { SEE(load_padded(cubin.substr(0, kept))); }
  SEE(load_padded(fatbin.substr(0, 4)));
  const auto flip = [](std::string data, size_t offset) {
    data.at(offset) ^= 0x10;
    return data;
  };
  // The magic number, class, type and machine.
  EACH(size_t, offset, 0, 4, 16, 18) { SEE(load_padded(flip(cubin, offset))); }
  SEE(load_padded(flip(fatbin, 0)));
  SEE(load_padded(flip(fatbin, fatbin.find("\177ELF"))));
}

static std::string layout(CUfunction kernel) {
  std::string text;
  size_t offset = 0, size = 0;
  for (size_t i = 0; cuFuncGetParamInfo(kernel, i, &offset, &size) == CUDA_SUCCESS; ++i)
    text += (i ? " " : "") + show(size) + "@" + show(offset);
  return "[" + text + "]";
}

CASE(binary_contents) {
  set_up();
  EACH(std::string, name, "sm_90.cubin", "sm_90.fatbin", "sm_80_and_ptx.fatbin",
       "compressed.fatbin") {
    cuModuleLoad(&mod, image_path(name).c_str());
    SEE(cuModuleGetFunctionCount(out, mod));
    SEE(cuModuleGetFunction(made, mod, "mangled"));
    EACH(const char*, entry, "noop", "bounded", "tiled", "_Z7mangledi") {
      SEE(layout(function(entry)));
      EACH(int, attribute, 0, 1, 2, 5, 6) {
        SEE(cuFuncGetAttribute(out, raw{attribute}, function(entry)));
      }
    }
    EACH(const char*, variable, "counter", "zeroed", "table", "shared_with_host") {
      CUdeviceptr p = 0;
      SEE(cuModuleGetGlobal(&p, out, mod, variable));
      SEE(word(p));
      SEE(cuPointerGetAttribute(out.as<int>(), CU_POINTER_ATTRIBUTE_IS_MANAGED, p));
    }
  }
  cuLibraryLoadFromFile(&lib, image_path("sm_90.fatbin").c_str(), nullptr, nullptr, 0, nullptr,
                        nullptr, 0);
  EACH(const char*, variable, "counter", "shared_with_host") {
    SEE(cuLibraryGetManaged(made, out, lib, variable));
    SEE(cuLibraryGetGlobal(made, out, lib, variable));
  }
}

CASE(parameter_layout) {
  set_up();
  EACH(std::string, list, "",
       ".param .u8 a, .param .u16 b, .param .u8 c, .param .f64 e, .param .f32 f",
       ".param .u8 a, .param .align 16 .b8 b[20], .param .u8 c",
       ".param .u8 a, .param .b8 b[3], .param .u32 c[3]",
       ".param .u8 a, .param .align 64 .b8 b[64]",
       ".param .u8 a, .param .u64 .ptr .global .align 16 b",
       ".param .u8 a, .param .align 16 .u32 b, .param .f16 c",
       ".param .u8 a, .param .align 1 .u32 b", ".param .u8 a, .param .b128 b") {
    mod = nullptr;
    SEE(cuModuleLoadData(&mod, ptx(".entry entry(" + list + ") { ret; }", "8.3").c_str()));
    SEE(layout(function("entry")));
  }
}

CASE(ptx_symbols) {
  set_up();
  const std::string text = ptx(R"(.global .u32 hidden = 0x11;
.weak .global .u16 weak[2][2] = {{1, 2}, {3}};
.visible .global .f32 real = 0f3F800000;
.visible .global .s8 unsized[] = {-1, 2, 010};
.visible .global .v2 .u32 pair;
.visible .global .attribute(.managed) .u32 managed = 5;
.extern .global .u32 elsewhere;
.visible .func helper() { ret; }
.func local() { ret; }
.weak .entry entry() { ret; })");
  SEE(cuModuleLoadData(&mod, text.c_str()));
  EACH(const char*, name, "hidden", "weak", "real", "unsized", "pair", "managed", "elsewhere") {
    CUdeviceptr p = 0;
    size_t size = 0;
    SEE(cuModuleGetGlobal(&p, &size, mod, name));
    SEE("0x" + bytes(p, size));
  }
  EACH(const char*, name, "helper", "local", "entry") { SEE(cuModuleGetFunction(made, mod, name)); }
  SEE(cuModuleGetFunctionCount(out, mod));
}

CASE(module_contents) {
  set_up();
  load_kernels();
  SEE(cuModuleGetLoadingMode(out));
  SEE(cuModuleGetFunction(out, mod, "noop"));
  SEE(cuLibraryGetKernel(out, lib, "noop"));
  EACH(const char*, name, "bare", "counter", "table", "tile", "absent", "", nullptr) {
    SEE(cuModuleGetFunction(made, mod, name));
    SEE(cuModuleGetGlobal(made, out, mod, name));
    SEE(cuLibraryGetKernel(made, lib, name));
    SEE(cuLibraryGetGlobal(made, out, lib, name));
    SEE(cuLibraryGetManaged(made, out, lib, name));
  }
  SEE(cuModuleGetFunction(nullptr, mod, "noop"));
  SEE(cuModuleGetFunction(made, nullptr, "noop"));
  SEE(cuModuleGetGlobal(nullptr, out, mod, "counter"));
  SEE(cuModuleGetGlobal(nullptr, nullptr, mod, "counter"));
  SEE(cuModuleGetGlobal(made, out, nullptr, "counter"));
  SEE(cuLibraryGetKernel(nullptr, lib, "noop"));
  SEE(cuLibraryGetKernel(made, nullptr, "noop"));
  SEE(cuLibraryGetGlobal(nullptr, nullptr, lib, "counter"));
  SEE(cuLibraryGetModule(made, nullptr));
  SEE(cuKernelGetFunction(made, nullptr));
  SEE(cuModuleGetFunctionCount(out, mod));
  SEE(cuModuleGetFunctionCount(out, nullptr));
  SEE(cuModuleGetFunctionCount(nullptr, mod));
  SEE(cuLibraryGetKernelCount(out, lib));
  EACH(unsigned, room, 0, 2, 6, 8) {
    CUfunction functions[8]{};
    CUkernel kernels[8]{};
    SEE(cuModuleEnumerateFunctions(functions, room, mod));
    SEE(8 - std::count(functions, functions + 8, nullptr));
    SEE(cuLibraryEnumerateKernels(kernels, room, lib));
    SEE(8 - std::count(kernels, kernels + 8, nullptr));
  }
  CUdeviceptr own = 0, librarys = 0;
  cuModuleGetGlobal(&own, nullptr, mod, "table");
  cuLibraryGetGlobal(&librarys, nullptr, lib, "table");
  SEE(bytes(own, 16));
  SEE(cuMemsetD32(own, 9, 4));
  SEE(cuMemcpyHtoD(own, pageable, 17));
  SEE(word(own));
  SEE(word(librarys));
  SEE(cuMemFree(own));
  CUmodule library_module = nullptr;
  CUfunction library_function = nullptr;
  cuLibraryGetModule(&library_module, lib);
  cuKernelGetFunction(&library_function, kern);
  NAME(library_module);
  NAME(library_function);
  SEE(cuModuleGetFunction(out, library_module, "noop"));
  SEE(cuFuncGetModule(out, library_function));
  SEE(cuKernelGetLibrary(out, kern));
  SEE(cuModuleUnload(library_module));
  SEE(cuModuleUnload(mod));
  SEE(cuMemGetAddressRange(nullptr, out, own));
  SEE(cuLibraryUnload(lib));
}

}  // namespace conformance::modules
