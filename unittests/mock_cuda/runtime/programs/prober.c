// Asks for functions and tables that the driver lacks, and prints each answer.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdio.h>

int main(void) {
  const CUuuid id = {{0}};
  void* address = NULL;
  const void* table = &id;
  printf("%d ", cuGetProcAddress("cuInit", &address, 99000, 0, NULL));
  printf("%d ", cuGetProcAddress("cuNothing", &address, 12000, 0, NULL));
  printf("%d ", cudaGetDriverEntryPointByVersion("cuInit", &address, 99000, 0, NULL));
  printf("%d ", cudaGetDriverEntryPointByVersion("cuNothing", &address, 12000, 0, NULL));
  printf("%d ", cuGetExportTable(&table, &id));
  printf("%d\n", cudaGetExportTable(&table, &id));
  return address || table;
}
