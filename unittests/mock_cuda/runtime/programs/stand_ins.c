/* For `gpumock run --kernels`. */
#include <gpumock/control.h>

static const char* saxpy(const gpumock_launch* launch, void* user_data) {
  (void)user_data;
  const float a = *(const float*)launch->arguments[0].bytes;
  void *x, *y;
  if (gpumock_launch_memory(launch, 1, GPUMOCK_READ, &x, NULL) != GPUMOCK_OK ||
      gpumock_launch_memory(launch, 2, GPUMOCK_READ_WRITE, &y, NULL) != GPUMOCK_OK)
    return gpumock_last_error();
  for (size_t i = 0; i < launch->global_size[0]; ++i) ((float*)y)[i] += a * ((float*)x)[i];
  return NULL;
}

__attribute__((constructor)) static void set_stand_ins(void) {
  gpumock_set_stand_in("saxpy<float>", saxpy, NULL, NULL);
}
