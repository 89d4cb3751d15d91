// A pool of equal blocks in one SVM allocation, and a program that misuses it in three ways.
#include <CL/cl.h>

#include <gpumock/pool.h>

enum { block_count = 8, block_bytes = 256 };

typedef struct {
  char* chunk;
  char* used[block_count];
} Pool;

static char* pool_get(Pool* pool, size_t size) {
  int slot = 0;
  while (pool->used[slot]) ++slot;
  char* block = pool->used[slot] = pool->chunk + (size_t)slot * block_bytes;
  gpumock_pool_hand_out(pool, block, size);
  return block;
}

static void pool_put(Pool* pool, const char* block) {
  gpumock_pool_take_back(pool, block);
  pool->used[(block - pool->chunk) / block_bytes] = NULL;
}

static Pool pool;
static char* cache;

int main(void) {
  cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_GPU, NULL, NULL, NULL);
  cl_device_id device = NULL;
  clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(cl_device_id), &device, NULL);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  gpumock_pool_create(&pool, sizeof pool);
  pool.chunk = clSVMAlloc(context, CL_MEM_READ_WRITE, (size_t)block_count * block_bytes, 0);

  cache = pool_get(&pool, 16);
  pool_get(&pool, 32);
  char* values = pool_get(&pool, 100);
  clEnqueueSVMMemFill(queue, values, "", 1, 128, 0, NULL, NULL);
  pool_put(&pool, values);
  clEnqueueSVMMemFill(queue, values, "", 1, 100, 0, NULL, NULL);

  clFinish(queue);
  clSVMFree(context, pool.chunk);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
}
