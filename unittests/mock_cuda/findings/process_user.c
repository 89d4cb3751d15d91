// process_user STEP...: `init` calls cuInit and `list` prints each device's UUID and bus. After
// `fork` or `exec`, only a child takes the other steps.
#include <cuda.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void list_devices(void) {
  int count = 0;
  cuDeviceGetCount(&count);
  for (int device = 0; device < count; ++device) {
    CUuuid uuid;
    int bus = 0;
    cuDeviceGetUuid(&uuid, device);
    cuDeviceGetAttribute(&bus, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, device);
    printf("%.2s@%d ", uuid.bytes, bus);
  }
}

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    const int execs = strcmp(argv[i], "exec") == 0;
    if (strcmp(argv[i], "init") == 0) printf("%d ", (int)cuInit(0));
    if (strcmp(argv[i], "list") == 0) list_devices();
    fflush(stdout);
    if (!execs && strcmp(argv[i], "fork") != 0) continue;
    if (fork() != 0) return wait(NULL) < 0;
    if (execs) return execv("/proc/self/exe", &argv[i]);
  }
  return 0;
}
