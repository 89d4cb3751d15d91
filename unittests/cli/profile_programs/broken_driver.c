// Poses as any driver. $BREAK says what it does as it is loaded.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

__attribute__((constructor)) static void misbehave(void) {
  const char* how = getenv("BREAK");
  if (!how) return;
  puts("the device is on fire");
  fflush(stdout);
  if (strcmp(how, "crash") == 0) raise(SIGABRT);
  if (strcmp(how, "exit") == 0) _exit(0);
  for (;;) pause();
}
