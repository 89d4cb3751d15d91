// Ends with a context in a static, after the retains and releases that its argument names.
#include <CL/cl.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

namespace {

cl_context volatile context = nullptr;
cl_context volatile second_owner = nullptr;

class Wrapper {
 public:
  explicit Wrapper(cl_context shared) : handle_(shared) { clRetainContext(handle_); }
  Wrapper(const Wrapper&) = delete;
  Wrapper& operator=(const Wrapper&) = delete;
  ~Wrapper() { clReleaseContext(handle_); }

 private:
  cl_context handle_;
};

void share() {
  second_owner = context;
  clRetainContext(second_owner);
}

void borrow() {
  clRetainContext(context);
  clReleaseContext(context);
}

void clean_up() { clReleaseContext(context); }

const std::map<std::string, void (*)()> endings{
    {"kept by two owners", share},
    {"kept after a function has borrowed it", borrow},
    {"kept after a wrapper has gone", [] { const Wrapper copy(context); }},
    {"kept while a static wrapper goes", [] { static const Wrapper copy(context); }},
    {"lost by a retain too many", [] { clRetainContext(context); }},
    {"lost although it was released",
     [] {
       clRetainContext(context);
       clean_up();
     }},
    {"lost although an exit handler releases it",
     [] {
       share();
       std::atexit(clean_up);
     }},
};

}  // namespace

int main(int argc, char** argv) {
  if (argc == 1) {
    for (const auto& [name, ending] : endings) std::puts(name.c_str());
    return 0;
  }
  context = clCreateContextFromType(nullptr, CL_DEVICE_TYPE_ALL, nullptr, nullptr, nullptr);
  endings.at(argv[1])();
}
