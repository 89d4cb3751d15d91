#include <stdio.h>

#include <gpumock/control.h>

#include "example.h"

// A test's findings are kept for its framework to print.
static void print(const gpumock_finding* finding, void* file) { fputs(finding->report, file); }

void wrong(void) {
  gpumock_begin_test();
  gpumock_fail("clCreateBuffer@2");  // The test makes only one such call.
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL);
  if (buffer) clReleaseMemObject(buffer);
  gpumock_end_test();
  gpumock_visit_findings(print, stderr);
}

void right(void) {
  gpumock_begin_test();
  gpumock_fail("clCreateBuffer@1");
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL);
  if (buffer) clReleaseMemObject(buffer);
  gpumock_end_test();
  gpumock_visit_findings(print, stderr);
}
