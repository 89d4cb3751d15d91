/* The C interface, from C. */
#include <gpumock/runtime/raw_kernel_arg.h>

gpumock_rt_raw_arg* runtime_tests_int_from_c(int first, int then) {
  gpumock_rt_raw_arg* argument = gpumock_rt_raw_arg_create(&first, sizeof first);
  if (gpumock_rt_raw_arg_set(argument, &then, sizeof then) == GPUMOCK_RT_OK) return argument;
  gpumock_rt_raw_arg_delete(argument);
  return NULL;
}
