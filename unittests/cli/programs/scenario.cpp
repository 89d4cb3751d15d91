// scenario STEP...: takes the steps in order. After `fork`, a child takes those up to `join`.
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

#include "library.hpp"

namespace {

StaticContext program_context;
cl_context exit_handler_context = nullptr;
char** next_word = nullptr;

cl_context context() {
  if (!program_context.handle) program_context.handle = make_context();
  return program_context.handle;
}

cl_mem make_buffer(size_t size, cl_int* code = nullptr) {
  return clCreateBuffer(context(), CL_MEM_READ_WRITE, size, nullptr, code);
}

void leak_buffer() { make_buffer(64); }

void release_twice() {
  cl_mem buffer = make_buffer(32);
  clReleaseMemObject(buffer);
  clReleaseMemObject(buffer);
}

// The bits of `path` choose between two calls at each level, so each path is a stack of its own.
void warn_at_end_of(int path, int depth) {
  if (depth == 0) {
    make_buffer(0);
  } else if (path % 2 == 0) {  // NOLINT(bugprone-branch-clone)
    warn_at_end_of(path / 2, depth - 1);
  } else {
    warn_at_end_of(path / 2, depth - 1);
  }
}

void warn_from_many_stacks() {
  for (int left = std::atoi(*next_word++); left > 0; --left) warn_at_end_of(left, 17);
}

void release_in_exit_handler() {
  std::atexit([] { clReleaseContext(exit_handler_context); });
  exit_handler_context = make_context();
}

// One line for each platform: its name and its number of devices.
void print_machine() {
  cl_platform_id platforms[8];
  cl_uint count = 0;
  clGetPlatformIDs(8, platforms, &count);
  for (cl_uint i = 0; i < count; ++i) {
    char name[256];
    cl_uint devices = 0;
    clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, nullptr);
    clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 0, nullptr, &devices);
    std::printf("%s: %u\n", name, devices);
  }
}

void print_codes_of_three_buffers() {
  for (int i = 0; i < 3; ++i) {
    cl_int code = 0;
    if (cl_mem buffer = make_buffer(16, &code)) clReleaseMemObject(buffer);
    std::printf("%d ", code);
  }
}

void print_whether_handle_returns() {
  cl_mem first = make_buffer(16);
  clReleaseMemObject(first);
  cl_mem second = make_buffer(16);
  clReleaseMemObject(second);
  std::puts(first == second ? "same" : "fresh");
}

cl_command_queue make_queue() {
  cl_device_id device = nullptr;
  clGetContextInfo(context(), CL_CONTEXT_DEVICES, sizeof device, &device, nullptr);
  return clCreateCommandQueue(context(), device, 0, nullptr);
}

// Has a kernel store 42 in each of so many ints, and prints the one int that its buffer holds.
void print_computed() {
  const size_t work_items = std::atoi(*next_word++);
  const char* source = "kernel void answer(global int* out) { out[get_global_id(0)] = 42; }";
  cl_program program = clCreateProgramWithSource(context(), 1, &source, nullptr, nullptr);
  clBuildProgram(program, 0, nullptr, "", nullptr, nullptr);
  cl_kernel kernel = clCreateKernel(program, "answer", nullptr);
  cl_command_queue queue = make_queue();
  int value = 0;
  cl_mem buffer = clCreateBuffer(context(), CL_MEM_COPY_HOST_PTR, sizeof value, &value, nullptr);
  clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
  clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &work_items, nullptr, 0, nullptr, nullptr);
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, nullptr, nullptr);
  std::printf("%d\n", value);
  clReleaseMemObject(buffer);
  clReleaseCommandQueue(queue);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
}

// For each of 16 reads, whether it had arrived when the call returned. One of a single word would
// come late under any schedule.
void print_schedule() {
  cl_command_queue queue = make_queue();
  std::string ones(16, '1');
  cl_mem buffer =
      clCreateBuffer(context(), CL_MEM_COPY_HOST_PTR, ones.size(), ones.data(), nullptr);
  for (int i = 0; i < 16; ++i) {
    char bytes[16] = {'0'};
    clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, sizeof bytes, bytes, 0, nullptr, nullptr);
    std::putchar(bytes[0]);
    clFinish(queue);
  }
  clReleaseMemObject(buffer);
  clReleaseCommandQueue(queue);
}

void* forbidden_page() {
  static void* const page = mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return page;
}

void retain(void* handle) {
  clRetainMemObject(static_cast<cl_mem>(handle));  // garbage passed
}

// A loader finds a table behind this handle, and jumps to `target`.
void retain_with_table_of(void* target) {
  void* table[256];
  for (void*& slot : table) slot = target;
  void* object = table;
  retain(&object);
}

void retain_zeroed() {
  void* object[8]{};
  retain(object);
}

void call_null() {
  void (*volatile function)() = nullptr;
  function();
}

void install_recovering_handler() {
  struct sigaction action {};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int, siginfo_t* fault, void*) {
    if (fault->si_addr != forbidden_page()) _exit(70);
    mprotect(forbidden_page(), 1, PROT_READ | PROT_WRITE);
    std::puts("recovered");
  };
  sigaction(SIGSEGV, &action, nullptr);
}

// As LLVM's does, for a fault that is none of its business.
void install_handler_that_steps_aside() {
  static struct sigaction earlier;
  struct sigaction action {};
  action.sa_handler = [](int signal) {
    sigaction(signal, &earlier, nullptr);
    std::raise(signal);
  };
  sigaction(SIGSEGV, &action, &earlier);
}

void fork_until_join() {
  std::fflush(stdout);
  if (fork() == 0) return;
  int status = 0;
  if (wait(&status) < 0 || status != 0) std::exit(71);
  while (std::strcmp(*next_word++, "join") != 0) {
  }
}

void close_descriptors() {
  for (int descriptor = 3; descriptor < 256; ++descriptor) close(descriptor);
}

void announce_and_wait() {
  std::printf("%d\n", getpid());
  std::fflush(stdout);
  alarm(60);
  pause();
}

struct Step {
  const char* name;
  void (*take)();
};

constexpr Step steps[] = {
    {"start", [] { context(); }},
    {"leak", leak_buffer},
    {"double-release", release_twice},
    {"warning", [] { make_buffer(0); }},
    {"warnings", warn_from_many_stacks},
    {"atexit", release_in_exit_handler},
    {"library-static", hold_until_static_destructor},
    {"library-destructor", hold_until_destructor_function},
    {"library-leak", leak_in_library},

    {"machine", print_machine},
    {"codes", print_codes_of_three_buffers},
    {"handles", print_whether_handle_returns},
    {"compute", print_computed},
    {"schedule", print_schedule},

    {"unmapped-handle", [] { retain(forbidden_page()); }},
    {"zeroed-handle", retain_zeroed},
    {"table-of-noise", [] { retain_with_table_of(reinterpret_cast<void*>(UINTPTR_MAX / 3)); }},
    {"bad-platform-array",
     [] { clGetPlatformIDs(1, static_cast<cl_platform_id*>(forbidden_page()), nullptr); }},
    {"bad-code-pointer",
     [] { clCreateBuffer(nullptr, 0, 1, nullptr, static_cast<cl_int*>(forbidden_page())); }},
    {"segfault", [] { *static_cast<volatile char*>(forbidden_page()) = 1; }},
    {"call-null", call_null},
    {"handler", install_recovering_handler},
    {"handler-aside", install_handler_that_steps_aside},
    {"unmapped-source",
     [] { clCreateBuffer(context(), CL_MEM_COPY_HOST_PTR, 1, forbidden_page(), nullptr); }},

    {"exit", [] { std::exit(std::atoi(*next_word)); }},
    {"_exit", [] { _exit(0); }},
    {"abort", [] { std::abort(); }},
    {"kill", [] { std::raise(SIGKILL); }},
    {"wait", announce_and_wait},
    {"chdir", [] { chdir(*next_word++) == 0 ? void() : std::exit(72); }},
    {"close", close_descriptors},
    {"fork", fork_until_join},
    {"join", [] { std::exit(0); }},
    {"exec", [] { execv("/proc/self/exe", next_word - 1); }},
};

}  // namespace

int main(int /*argc*/, char** argv) {
  for (next_word = argv + 1; *next_word;) {
    const char* word = *next_word++;
    const Step* found = nullptr;
    for (const Step& step : steps) {
      if (std::strcmp(step.name, word) == 0) found = &step;
    }
    if (!found) return std::fprintf(stderr, "no step is named %s\n", word), 64;
    found->take();
  }
}
