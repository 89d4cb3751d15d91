/* raw_kernel_arg for language bindings. Every function accepts null, and none lets an exception
 * out. C++ code passes a handle to a launch as gpumock::rt::unwrap(handle). */
#ifndef GPUMOCK_RUNTIME_RAW_KERNEL_ARG_H
#define GPUMOCK_RUNTIME_RAW_KERNEL_ARG_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gpumock_rt_raw_arg gpumock_rt_raw_arg;

typedef enum gpumock_rt_status {
  GPUMOCK_RT_OK = 0,
  GPUMOCK_RT_INVALID = 1, /* a null pointer, or a size of 0 */
  GPUMOCK_RT_OUT_OF_MEMORY = 2
} gpumock_rt_status;

/* Copies `size` bytes. Returns NULL if `bytes` is NULL, `size` is 0 or memory ran out. */
gpumock_rt_raw_arg* gpumock_rt_raw_arg_create(const void* bytes, size_t size);
/* Replaces the bytes with a copy of these, or on failure leaves them. Launches and graphs that
 * were given the argument keep the old ones. */
gpumock_rt_status gpumock_rt_raw_arg_set(gpumock_rt_raw_arg* argument, const void* bytes,
                                         size_t size);
void gpumock_rt_raw_arg_delete(gpumock_rt_raw_arg* argument);

/* The copy, until the next set or delete. For NULL, they give NULL and 0. */
const void* gpumock_rt_raw_arg_data(const gpumock_rt_raw_arg* argument);
size_t gpumock_rt_raw_arg_size(const gpumock_rt_raw_arg* argument);

#ifdef __cplusplus
}
#endif
#endif /* GPUMOCK_RUNTIME_RAW_KERNEL_ARG_H */
