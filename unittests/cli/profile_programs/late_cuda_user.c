// A test binary that links no CUDA library, and opens one by name after the drivers are chosen.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

#include <gpumock/control.h>

int main(void) {
  if (gpumock_select_drivers() != GPUMOCK_OK) return 2;
  void* library = dlopen("libcuda.so.1", RTLD_NOW);
  int (*init)(unsigned) = library ? (int (*)(unsigned))dlsym(library, "cuInit") : NULL;
  Dl_info found;
  if (!init || !dladdr((void*)init, &found)) return 1;
  printf("%s\ncuInit: %d\nis fake: %d\n", found.dli_fname, init(0), gpumock_is_fake("cuda"));
  return 0;
}
