/* A library for `gpumock run --kernels`, with a stand-in for the kernel of runtime/tour.cpp. */
#include <gpumock/control.h>

static const char* scale(const gpumock_launch* launch, void* user_data) {
  (void)user_data;
  const float factor = *(const float*)launch->arguments[1].bytes;
  void* values = NULL;
  if (gpumock_launch_memory(launch, 0, GPUMOCK_READ_WRITE, &values, NULL) != GPUMOCK_OK)
    return gpumock_last_error();
  for (size_t i = 0; i < launch->global_size[0]; ++i) ((float*)values)[i] *= factor;
  return NULL;
}

__attribute__((constructor)) static void set_stand_ins(void) {
  gpumock_set_stand_in("scale", scale, NULL, NULL);
}
