/* jit_user cubin|ptx|lto: runs a kernel from a cubin that NVRTC made, or that nvJitLink made from
   two inputs of that kind, and prints its result. */
#include <cuda.h>
#include <nvJitLink.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(call) ((call) == 0 ? (void)0 : (fprintf(stderr, "%s failed\n", #call), exit(70)))

#define CALLER                                           \
  "__device__ int twice(int); __device__ int seed = 21;" \
  "extern \"C\" __global__ void answer(int* out) { *out = twice(seed); }"
#define CALLEE "__device__ int twice(int value) { return 2 * value; }"

static char code[1 << 20];

static nvrtcProgram compile(const char* source, const char* first, const char* second) {
  const char* options[] = {first, second};
  nvrtcProgram program = NULL;
  CHECK(nvrtcCreateProgram(&program, source, "source.cu", 0, NULL, NULL));
  CHECK(nvrtcCompileProgram(program, second ? 2 : 1, options));
  return program;
}

static void link_both(int optimises) {
  const char* options[] = {"-arch=sm_90", "-lto"};
  const char* sources[] = {CALLER, CALLEE};
  nvJitLinkHandle linker = NULL;
  CHECK(nvJitLinkCreate(&linker, optimises ? 2 : 1, options));
  for (int i = 0; i < 2; ++i) {
    nvrtcProgram program = compile(sources[i], "-arch=compute_90", optimises ? "-dlto" : "-dc");
    size_t size = 0;
    CHECK(optimises ? nvrtcGetLTOIRSize(program, &size) || nvrtcGetLTOIR(program, code)
                    : nvrtcGetPTXSize(program, &size) || nvrtcGetPTX(program, code));
    CHECK(nvJitLinkAddData(linker, NVJITLINK_INPUT_ANY, code, size, "input"));
  }
  CHECK(nvJitLinkComplete(linker) || nvJitLinkGetLinkedCubin(linker, code));
}

int main(int argc, char** argv) {
  const char* kind = argv[argc - 1];
  if (strcmp(kind, "cubin") == 0) {
    CHECK(nvrtcGetCUBIN(compile(CALLER CALLEE, "-arch=sm_90", NULL), code));
  } else {
    link_both(strcmp(kind, "lto") == 0);
  }
  CUcontext context = NULL;
  CUmodule module = NULL;
  CUfunction answer = NULL;
  CUdeviceptr out = 0;
  void* arguments[] = {&out};
  int result = 0;
  CHECK(cuInit(0) || cuCtxCreate(&context, NULL, 0, 0) || cuMemAlloc(&out, sizeof result));
  CHECK(cuModuleLoadData(&module, code) || cuModuleGetFunction(&answer, module, "answer"));
  CHECK(cuLaunchKernel(answer, 1, 1, 1, 1, 1, 1, 0, NULL, arguments, NULL));
  CHECK(cuMemcpyDtoH(&result, out, sizeof result) || cuCtxDestroy(context));
  printf("%d\n", result);
  return 0;
}
