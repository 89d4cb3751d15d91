// plugin_host PLUGIN FUNCTION...: for each function, opens the plug-in, calls the function from
// another folder, and closes the plug-in. It links no loader, so that is unloaded each time too.
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdio>

int main(int argc, char** argv) {
  const int first_folder = open(".", O_RDONLY);
  for (int i = 2; i < argc; ++i) {
    void* plugin = dlopen(argv[1], RTLD_NOW);
    void* function = plugin ? dlsym(plugin, argv[i]) : nullptr;
    if (!function || chdir("/") != 0) return 1;
    reinterpret_cast<void (*)()>(function)();
    if (dlclose(plugin) != 0 || fchdir(first_folder) != 0) return 1;
    std::puts(dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD) ? "still loaded" : "unloaded");
  }
  // Leaks are reported at exit, when a relative path to the plug-in must no longer lead to it.
  return chdir("/");
}
