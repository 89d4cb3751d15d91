/* What a test framework does around each test, through the C interface. */
#include <CL/cl.h>
#include <stdio.h>

#include <gpumock/control.h>

static void leak_a_context(void) {
  clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
}

static void count_failure(const gpumock_finding* finding, void* failures) {
  fputs(finding->report, stdout);
  ++*(int*)failures;
  gpumock_dismiss_finding(finding->id);
}

static int failures_of(void (*test)(void)) {
  int failures = 0;
  gpumock_begin_test();
  test();
  gpumock_end_test();
  gpumock_visit_findings(count_failure, &failures);
  return failures;
}

int main(void) {
  if (gpumock_select_drivers() != GPUMOCK_OK) { /* once, before the first GPU call */
    puts(gpumock_last_error());
    return 1;
  }
  printf("failures: %d\n", failures_of(leak_a_context));
}
