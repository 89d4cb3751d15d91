/* opener LIBRARY FUNCTION ...: opens each library in turn, and calls that function of it. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char** argv) {
  for (int i = 1; i + 1 < argc; i += 2) {
    void* library = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
    if (!library) return fprintf(stderr, "%s\n", dlerror()), 2;
    int (*function)(void) = NULL;
    *(void**)&function = dlsym(library, argv[i + 1]);
    const int status = function();
    if (status != 0) return status;
  }
  return 0;
}
