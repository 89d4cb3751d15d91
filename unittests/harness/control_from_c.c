/* Uses control.h as a C test framework would, and prints what it sees for verdict_test.cpp. */
#include <CL/cl.h>
#include <stdio.h>

#include <gpumock/control.h>

static void print_finding(const gpumock_finding* finding, void* user_data) {
  (void)user_data;
  printf("%s %s in %s\n", finding->rule, finding->stacks[0].label,
         finding->stacks[0].frames[0].function);
  gpumock_dismiss_finding(finding->id);
}

static void print_object(const gpumock_object* object, void* user_data) {
  (void)user_data;
  printf("%s has %u references and %u holds\n", object->kind, object->references, object->holds);
}

static const char* store_answer(const gpumock_launch* launch, void* answer) {
  void* bytes = NULL;
  if (gpumock_launch_memory(launch, 0, GPUMOCK_WRITE, &bytes, NULL) != GPUMOCK_OK) {
    return gpumock_last_error();
  }
  *(int*)bytes = *(int*)answer;
  return NULL;
}

static void print_destruction(void* answer) { printf("stand-in %d removed\n", *(int*)answer); }

static void run_kernel(cl_context context, cl_command_queue queue) {
  static int answer = 42;
  const char* source = "kernel void store(global int* out) {}";
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(program, 0, NULL, "", NULL, NULL);
  cl_kernel kernel = clCreateKernel(program, "store", NULL);
  int* out = clSVMAlloc(context, 0, sizeof *out, 0);
  clSetKernelArgSVMPointer(kernel, 0, out);
  gpumock_set_stand_in("store", store_answer, &answer, print_destruction);
  clEnqueueTask(queue, kernel, 0, NULL, NULL);
  printf("%zu pending\n", gpumock_pending_commands());
  gpumock_step();
  printf("stored %d\n", *out);
  clSVMFree(context, out);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
}

int main(void) {
  if (gpumock_select_drivers() != GPUMOCK_OK || !gpumock_is_fake("opencl")) return 1;
  gpumock_begin_test();
  if (gpumock_set_option("schedule", NULL) != GPUMOCK_OK) puts(gpumock_last_error());
  gpumock_set_option("schedule", "manual");

  cl_device_id device = NULL;
  clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  run_kernel(context, queue);
  gpumock_fail("clFlush=CL_OUT_OF_RESOURCES");
  printf("clFlush gave %d\n", clFlush(queue));
  clReleaseContext(context);
  gpumock_visit_live_objects(print_object, NULL);

  gpumock_end_test();
  gpumock_visit_findings(print_finding, NULL);
  clReleaseCommandQueue(queue);
  return gpumock_inspect(context, NULL) == GPUMOCK_HANDLE_RELEASED ? 0 : 1;
}
