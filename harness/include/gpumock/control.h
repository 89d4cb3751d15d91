/* Controls the fake drivers from C, or from any language that can call C. Link libgpumock.so.
 *
 * A function that returns gpumock_status leaves the cause of a failure in gpumock_last_error().
 * What a visitor is given lasts until it returns. A struct that a visitor is given may gain
 * members at its end.
 * Every function may be called from any thread. */
#ifndef GPUMOCK_CONTROL_H
#define GPUMOCK_CONTROL_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum gpumock_status { GPUMOCK_OK = 0, GPUMOCK_ERROR = 1 } gpumock_status;

const char* gpumock_version(void);
/* Why this thread's last failing control call failed. */
const char* gpumock_last_error(void);

/* Drivers */

/* Points the loaders at the fakes, or at what OCL_ICD_FILENAMES or GPUMOCK_DRIVER=real name.
 * Call it before the first GPU call and before other threads start: it sets variables. */
gpumock_status gpumock_select_drivers(void);
/* The same, but if the program was linked with the other libcuda.so.1, it starts again with the
 * right one and these arguments, where gpumock_select_drivers() would fail. */
gpumock_status gpumock_select_drivers_or_restart(char** argv);
/* Whether the fake serves `api` ("opencl", "cuda"); for NULL, whether the fakes serve every API. */
int gpumock_is_fake(const char* api);
/* Whether the calls of `api` are checked: on a fake, or by the layer over a real OpenCL or CUDA
 * driver. For NULL, whether that holds for every API whose library the process has loaded. */
int gpumock_is_checked(const char* api);
/* Whether the layer could have missed an expected finding that a fake would raise: `expectation`
 * names a rule that only a fake can decide, or the test has launched a kernel. */
int gpumock_could_miss(const char* expectation);
/* One line that names the selected drivers. */
const char* gpumock_describe_drivers(void);

/* Options, under the names that `gpumock run` gives them ("schedule") */

gpumock_status gpumock_set_option(const char* name, const char* value);
/* The value, until this thread asks for another; NULL for an unknown name. */
const char* gpumock_get_option(const char* name);

/* Tests */

/* Starts from a clean slate, under the lazy schedule unless another one was asked for. Until the
 * test ends, findings are kept for the caller rather than printed. */
void gpumock_begin_test(void);
/* Settles pending work, raises the test's leaks, and undoes its options, faults, hooks and
 * stand-ins. Its findings stay readable until the next test begins. */
void gpumock_end_test(void);
/* Around one of several runs of a body. The end settles pending work, raises the round's own leaks
 * and undoes its options and faults. */
void gpumock_begin_round(void);
void gpumock_end_round(void);
/* Raises `leak` now for each reference that the test took and still holds. */
void gpumock_check_leaks(void);
/* How many references that would be. A language with a garbage collector runs it unless 0. */
uint64_t gpumock_held_references(void);
/* Around code whose references are meant to outlive the test, such as a shared fixture's. They are
 * no leak of the test's, but are one if they are still held when the process ends. */
void gpumock_begin_lasting(void);
void gpumock_end_lasting(void);
/* The same for the references that the test holds to this object now, if it is live. */
void gpumock_mark_lasting(const void* handle);
/* Where a test's findings are printed if the process dies during it, for a framework that captures
 * standard error. The descriptor must stay open. */
void gpumock_set_crash_output(int descriptor);

/* Findings */

typedef struct gpumock_frame {
  const char* function; /* each string is empty when it is not known */
  const char* file;
  const char* library;
  int line;
} gpumock_frame;

typedef struct gpumock_stack {
  const char* label; /* "created at" */
  const gpumock_frame* frames;
  size_t frame_count;
} gpumock_stack;

typedef struct gpumock_finding {
  uint64_t id;
  const char* rule;
  const char* severity; /* "error" or "warning" */
  const char* api;
  const char* function;
  const char* message;
  const char* report; /* the whole finding, as it would be printed */
  uint64_t count;
  const gpumock_stack* stacks;
  size_t stack_count;
} gpumock_finding;

void gpumock_visit_findings(void (*visit)(const gpumock_finding*, void*), void* user_data);
/* Marks a finding as expected: it leaves the list, and counts towards no exit status. */
void gpumock_dismiss_finding(uint64_t id);
/* Fails unless `rule` is a rule id. */
gpumock_status gpumock_check_rule(const char* rule);

/* Objects. A handle is an API's handle, or the address of an allocation. */

typedef struct gpumock_object {
  const void* handle;
  uint64_t id;
  const char* kind;        /* "cl_mem" */
  const char* description; /* "cl_mem #7 (4096 bytes)" */
  uint32_t references;     /* the application's */
  uint32_t holds;          /* of its children */
} gpumock_object;

/* Visits the live objects that were made since the test began (or all, outside a test). */
void gpumock_visit_live_objects(void (*visit)(const gpumock_object*, void*), void* user_data);

/* Fails unless `kind` is one. */
gpumock_status gpumock_check_kind(const char* kind);

typedef enum gpumock_handle_state {
  GPUMOCK_HANDLE_UNKNOWN = 0, /* not from a fake driver */
  GPUMOCK_HANDLE_LIVE = 1,
  GPUMOCK_HANDLE_RELEASED = 2
} gpumock_handle_state;

/* `references`, unless NULL, receives the application's count. */
gpumock_handle_state gpumock_inspect(const void* handle, uint32_t* references);
/* Reports then show the label beside the object. */
gpumock_status gpumock_set_label(const void* handle, const char* label);
/* For a deliberate singleton: the object is never reported as a leak. */
gpumock_status gpumock_allow_leak(const void* handle);

/* Calls */

typedef struct gpumock_call {
  const char* function;
  const void* handle; /* the first argument, if that is a pointer */
  int64_t code;
} gpumock_call;

/* Visits the test's calls, oldest first. The log keeps the last 65,536. */
void gpumock_visit_calls(void (*visit)(const gpumock_call*, void*), void* user_data);
gpumock_status gpumock_call_count(const char* function, uint64_t* count);
/* Adds a fault, written FUNCTION[@N][=CODE]. N counts from now; without it, every call fails. */
gpumock_status gpumock_fail(const char* fault);

/* Runs `body` in a forked process for each call of it that can fail, and fails that call. The body
 * returns NULL, or what it found wrong. This fails, with the report as the error, if a fault leads
 * to that or to a new leak, finding, crash or hang, or if there is no call to fail. */
gpumock_status gpumock_sweep_faults(const char* (*body)(void* user_data), void* user_data);

typedef void (*gpumock_function)(void);
/* Sends the calls of `function` to `hook`, which has its signature; NULL removes the hook.
 * `original`, unless NULL, receives the fake's own implementation. */
gpumock_status gpumock_intercept(const char* function, gpumock_function hook,
                                 gpumock_function* original);

/* Commands */

size_t gpumock_pending_commands(void);
/* Runs the oldest command that is free to start. Returns 0 if there is none. */
int gpumock_step(void);

typedef struct gpumock_usage {
  uint64_t launches;
  uint64_t bytes_copied;
  uint64_t device_bytes; /* held now */
  uint64_t peak_device_bytes;
} gpumock_usage;

/* Visits, once, what the test has used (or the process, outside a test). A command counts when it
 * runs. */
void gpumock_visit_usage(void (*visit)(const gpumock_usage*, void*), void* user_data);

/* Kernels */

typedef struct gpumock_argument {
  const void* bytes; /* as the application passed them; NULL for local memory */
  size_t size;
  int is_memory; /* a buffer, an image or a pointer, perhaps null */
  int is_value;  /* also set for a CUDA pointer, which cannot be told from an integer */
} gpumock_argument;

typedef struct gpumock_launch {
  const char* kernel;
  unsigned dimensions;
  size_t global_size[3]; /* in work-items; unused dimensions are 1 */
  size_t local_size[3];
  size_t global_offset[3];
  const gpumock_argument* arguments;
  size_t argument_count;
  void* internal;
  const char* source_name; /* "scale<float>" for a mangled kernel; otherwise its name */
  size_t shared_bytes;     /* CUDA's dynamic shared memory */
} gpumock_launch;

typedef enum gpumock_access {
  GPUMOCK_READ = 1,
  GPUMOCK_WRITE = 2,
  GPUMOCK_READ_WRITE = 3
} gpumock_access;

/* Returns NULL, or a message that fails the launch. The message is copied on return. */
typedef const char* (*gpumock_stand_in)(const gpumock_launch* launch, void* user_data);

/* Runs `stand_in` for each launch of `kernel`; NULL removes it. `destroy`, unless NULL, is given
 * `user_data` once that is no longer needed. */
gpumock_status gpumock_set_stand_in(const char* kernel, gpumock_stand_in stand_in, void* user_data,
                                    void (*destroy)(void*));
/* Declares that the kernel's stand-in may wait for what the host does after the launch. It then
 * counts as ordered after all that the host has waited for by the time it returns. */
gpumock_status gpumock_let_stand_in_wait(const char* kernel);
/* Inside a stand-in: declares that it uses some of a memory argument's bytes, and gives them all,
 * from where the argument points to the end of its allocation. */
gpumock_status gpumock_launch_memory(const gpumock_launch* launch, size_t argument,
                                     gpumock_access access, void** bytes, size_t* size);
/* After that, and before the stand-in writes: gives the size of the argument's elements. If the
 * launch has at least as many work-items as that makes, those that it changes count as written. */
gpumock_status gpumock_launch_elements(const gpumock_launch* launch, size_t argument,
                                       size_t element_size);
/* Inside a stand-in: declares that it uses every one of these bytes of an argument, and none of
 * that argument's but those declared so. This is what finds races between kernels. */
gpumock_status gpumock_launch_touch(const gpumock_launch* launch, const void* bytes, size_t size,
                                    gpumock_access access);
/* Visits the test's launches in the order they ran. The log keeps the last 1,024. */
void gpumock_visit_launches(void (*visit)(const gpumock_launch*, void*), void* user_data);

/* The bytes behind a device address, up to the end of its allocation: for a stand-in that finds the
 * address inside a struct, or a test that looks at device memory. */
gpumock_status gpumock_device_memory(uint64_t address, void** bytes, size_t* size);

/* Graphs */

typedef struct gpumock_node {
  const char* type;   /* "kernel", "memcpy", "memset", ... */
  const char* kernel; /* empty for the other types */
} gpumock_node;

typedef struct gpumock_edge {
  size_t from; /* indices of nodes */
  size_t to;
} gpumock_edge;

typedef struct gpumock_graph {
  uint64_t id;
  const gpumock_node* nodes;
  size_t node_count;
  const gpumock_edge* edges;
  size_t edge_count;
} gpumock_graph;

/* Visits a graph, or an instantiated one, once. */
gpumock_status gpumock_visit_graph(const void* handle, void (*visit)(const gpumock_graph*, void*),
                                   void* user_data);

/* Contexts */

typedef struct gpumock_context {
  const void* handle;
} gpumock_context;

/* Visits the contexts on this thread's stack that have not been destroyed, the current one last. */
void gpumock_visit_context_stack(void (*visit)(const gpumock_context*, void*), void* user_data);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif /* GPUMOCK_CONTROL_H */
