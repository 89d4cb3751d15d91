// Options and logs of the JIT compiler, and the linker.
#include <algorithm>

#include "support/fixture.hpp"

namespace conformance::jit {

static CUresult load_with_option(int option, uintptr_t value) {
  CUjit_option name = raw{option};
  void* data = host(value);
  return cuModuleLoadDataEx(made, ptx(".visible .entry bare() { ret; }", "7.0", "sm_75").c_str(), 1,
                            &name, &data);
}

CASE(jit_options) {
  set_up();
  EACH(int, option, 0, 2, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 20, 21, 30, 31, 32, 33, 34, 35, 99) {
    EACH(uintptr_t, value, 0, 1, 5, 90) { SEE(load_with_option(option, value)); }
  }
  SEE(load_with_option(CU_JIT_THREADS_PER_BLOCK, 128));
  SEE(load_with_option(CU_JIT_TARGET, 80));
  SEE(load_with_option(CU_JIT_TARGET, 100));
  SEE(cuModuleLoadDataEx(made, kernels_ptx, 0, nullptr, nullptr));
  SEE(cuModuleLoadDataEx(made, kernels_ptx, 1, nullptr, nullptr));
}

CASE(jit_logs) {
  set_up();
  EACH(const char*, body, ".entry a() { ret; }", "garbage") {
    EACH(size_t, room, 1000, 8, 0) {
      char info[1000] = "#", error[1000] = "#";
      CUjit_option options[] = {CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES,
                                CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
      void* values[] = {info, host(room), error, host(room)};
      SEE(cuModuleLoadDataEx(made, ptx(body).c_str(), 4, options, values));
      SEE(std::string(info).substr(0, 5).c_str());
      SEE(size_t{at(values[1])});
      SEE(std::string(error).substr(0, 5).c_str());
      SEE(static_cast<int>(std::min<size_t>(at(values[3]), 999) - std::strlen(error)));
    }
  }
}

static CUlinkState linker;

static CUresult link_in(CUjitInputType type, std::string data) {
  return cuLinkAddData(linker, type, data.data(), data.size() + (type == CU_JIT_INPUT_PTX), "input",
                       0, nullptr, nullptr);
}

CASE(linking_ptx) {
  set_up();
  const std::string caller = ptx(".extern .func helper(); .visible .entry bare() { call helper; }"),
                    callee = ptx(".visible .func helper() { ret; }");
  const auto restart = [] { cuLinkCreate(0, nullptr, nullptr, &linker); };
  void* cubin = nullptr;
  restart();
  SEE(link_in(CU_JIT_INPUT_PTX, caller));
  SEE(link_in(CU_JIT_INPUT_PTX, callee));
  SEE(cuLinkComplete(linker, &cubin, made));
  SEE(std::memcmp(cubin, "\177ELF", 4));
  SEE(cuModuleLoadData(&mod, cubin));
  SEE(cuLinkDestroy(linker));
  SEE(launch(function("bare"), s));
  SEE(cuModuleGetFunction(made, mod, "helper"));
  restart();
  SEE(link_in(CU_JIT_INPUT_PTX, caller));
  SEE(cuLinkComplete(linker, &cubin, made));
  restart();
  SEE(link_in(CU_JIT_INPUT_PTX, callee));
  SEE(link_in(CU_JIT_INPUT_PTX, callee));
  SEE(cuLinkComplete(linker, &cubin, made));
  restart();
  SEE(cuLinkComplete(linker, &cubin, made));
  restart();
  SEE(link_in(CU_JIT_INPUT_PTX, callee));
  SEE(cuLinkComplete(linker, &cubin, nullptr));
  RANGE(type, 0, 6) {
    restart();
    SEE(link_in(raw{type}, std::string(200, 'x')));
  }
  restart();
  SEE(link_in(CU_JIT_INPUT_PTX, ptx("garbage")));
  SEE(link_in(CU_JIT_INPUT_PTX, ptx("", "99.0")));
  SEE(link_in(CU_JIT_INPUT_CUBIN, callee));
  SEE(cuLinkAddData(linker, CU_JIT_INPUT_PTX, nullptr, 4, "", 0, nullptr, nullptr));
  SEE(cuLinkAddData(linker, CU_JIT_INPUT_PTX, pageable, 0, "", 0, nullptr, nullptr));
  SEE(cuLinkAddFile(linker, CU_JIT_INPUT_PTX, "/absent", 0, nullptr, nullptr));
  SEE(cuLinkCreate(0, nullptr, nullptr, nullptr));
  SEE(cuLinkDestroy(nullptr));
  SEE(cuLinkComplete(nullptr, &cubin, made));
}

CASE(linking_binaries) {
  set_up();
  EACH(std::string, name, "relocatable.cubin", "sm_90.cubin", "sm_80.cubin", "sm_90.fatbin",
       "sm_80_only.fatbin") {
    cuLinkCreate(0, nullptr, nullptr, &linker);
    void* cubin = nullptr;
    SEE(link_in(name.ends_with("cubin") ? CU_JIT_INPUT_CUBIN : CU_JIT_INPUT_FATBINARY,
                image(name)));
    SEE(cuLinkComplete(linker, &cubin, made));
    mod = nullptr;
    SEE(cuModuleLoadData(&mod, cubin));
    SEE(cuModuleGetFunction(made, mod, "noop"));
  }
}

}  // namespace conformance::jit
