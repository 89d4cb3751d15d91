// Prints what the first CUDA device says of itself. It goes by numbers, and so shares no table with
// the fake or with the recorder.
#include <cuda.h>
#include <stdio.h>

enum { attributes_to_ask = 160, limits_to_ask = 12 };

static void print_answer(const char* what, int which, CUresult result, long long value) {
  printf(result == CUDA_SUCCESS ? "%s_%d %lld\n" : "%s_%d error %lld\n", what, which,
         result == CUDA_SUCCESS ? value : (long long)result);
}

int main(void) {
  CUcontext context = NULL;
  if (cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context)) return 1;
  char name[256] = "";
  char address[32] = "";
  int version = 0;
  int least = 0;
  int greatest = 0;
  size_t total = 0;
  size_t available = 0;
  cuDeviceGetName(name, sizeof name, 0);
  cuDeviceGetPCIBusId(address, sizeof address, 0);
  cuDriverGetVersion(&version);
  cuCtxGetStreamPriorityRange(&least, &greatest);
  cuMemGetInfo(&available, &total);
  printf("name %s\naddress %s\nversion %d\npriorities %d %d\ntotal_memory %zu\nfree_memory %zu\n",
         name, address, version, least, greatest, total, available);

  for (int which = 0; which < attributes_to_ask; ++which) {
    int value = 0;
    const CUresult result = cuDeviceGetAttribute(&value, (CUdevice_attribute)which, 0);
    print_answer("attribute", which, result, value);
  }
  size_t value = 0;
  for (int which = 0; which < limits_to_ask; ++which) {
    const CUresult result = cuCtxGetLimit(&value, (CUlimit)which);
    print_answer("limit", which, result, (long long)value);
  }
  cuCtxSetLimit(CU_LIMIT_PERSISTING_L2_CACHE_SIZE, 1);
  cuCtxGetLimit(&value, CU_LIMIT_PERSISTING_L2_CACHE_SIZE);
  printf("least_persisting_cache %zu\n", value);
  return (int)cuDevicePrimaryCtxRelease(0);
}
