/* The little that client.c needs of a GPU API. These programs are valid as C and as C++. */
#pragma once

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition)                                                  \
  do {                                                                    \
    if (!(condition)) {                                                   \
      fprintf(stderr, "%s:%d: not %s\n", __FILE__, __LINE__, #condition); \
      abort();                                                            \
    }                                                                     \
  } while (0)

/* A context with one queue, which is in order. */
typedef struct Gpu Gpu;

Gpu* gpu_open(void);
void gpu_close(Gpu* gpu);

void* gpu_allocate(Gpu* gpu, size_t size);
void gpu_free(Gpu* gpu, void* memory);

/* Neither waits. */
void gpu_copy(Gpu* gpu, void* to, const void* from, size_t size);
void gpu_call_back(Gpu* gpu, void (*function)(void*), void* data);

/* Both cover the callbacks, and any thread may call them. */
void gpu_wait(Gpu* gpu);
int gpu_is_idle(Gpu* gpu);

/* Correct use of what this API alone has. */
void gpu_use_specialities(Gpu* gpu);
