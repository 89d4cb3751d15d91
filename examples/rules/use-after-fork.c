#include <cuda_runtime_api.h>
#include <sys/wait.h>
#include <unistd.h>

#include "example.h"

void wrong(void) {
  cudaSetDevice(0);
  if (fork() == 0) {
    cudaSetDevice(0);  // The parent initialised CUDA before the fork.
    _exit(0);
  }
  wait(NULL);
}

void right(void) {
  if (fork() == 0) {
    cudaSetDevice(0);
    _exit(0);
  }
  cudaSetDevice(0);
  wait(NULL);
}
