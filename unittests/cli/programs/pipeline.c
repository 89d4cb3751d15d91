/* pipeline FLAW: uploads on one queue and downloads on another, with one flaw or "none". */
#include <CL/cl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char* flaw;

static int has(const char* name) { return strcmp(flaw, name) == 0; }

static void give_up(void) {
  if (has("exit")) exit(3);
  if (has("crash")) raise(SIGSEGV);
  while (has("hang")) pause();
}

static void upload_from_own_frame(cl_command_queue queue, cl_mem buffer) {
  const char local[64] = {1};
  clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 64, local, 0, NULL, NULL);
}

static void release_when_done(cl_event event, cl_int status, void* unused) {
  (void)status;
  (void)unused;
  clReleaseEvent(event);
}

static void transfer(cl_context context, cl_command_queue up, cl_command_queue down) {
  cl_mem buffer = clCreateBuffer(context, 0, 64, NULL, NULL);
  if (!buffer) return;
  cl_event sent = NULL;
  cl_int code = clEnqueueFillBuffer(up, buffer, "x", 1, 0, 64, 0, NULL, &sent);  // fill
  if (code != CL_SUCCESS) {
    give_up();
    if (!has("leak")) clReleaseMemObject(buffer);
    return;
  }
  static char result[64];
  const cl_uint waits = has("race") ? 0 : 1;
  if (clFlush(up) == CL_SUCCESS) {
    clEnqueueReadBuffer(down, buffer, CL_TRUE, 0, 64, result, waits, waits ? &sent : NULL, NULL);
  }
  if (has("scope")) upload_from_own_frame(up, buffer);
  if (has("freed")) {
    char* heap = malloc(64);
    clEnqueueReadBuffer(up, buffer, CL_FALSE, 0, 64, heap, 0, NULL, NULL);
    free(heap);
  }
  if (has("callback")) {
    cl_event marker = NULL;
    clEnqueueMarkerWithWaitList(up, 0, NULL, &marker);
    clSetEventCallback(marker, CL_COMPLETE, release_when_done, NULL);
    clFinish(up);
  }
  if (has("scope") || has("freed")) clFinish(up);
  clReleaseEvent(sent);
  clReleaseMemObject(buffer);
}

int main(int argc, char** argv) {
  flaw = argv[argc - 1];
  cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
  if (!context) return 0;
  cl_device_id device = NULL;
  cl_command_queue queues[2] = {NULL, NULL};
  if (clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof device, &device, NULL) == CL_SUCCESS) {
    for (int i = 0; i < 2; ++i)
      queues[i] = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  }
  if (queues[0] && queues[1]) transfer(context, queues[0], queues[1]);
  for (int i = 0; i < 2; ++i) {
    if (queues[i]) clReleaseCommandQueue(queues[i]);
  }
  if (!has("usual-leak")) clReleaseContext(context);
  return 0;
}
