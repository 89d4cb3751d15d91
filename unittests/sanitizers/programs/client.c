/* client SCENARIO: a program that knows nothing of gpumock, for any API behind gpu.h. */
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>

#include "gpu.h"

enum { size = 4096, rounds = 8 };

/* Relaxed, so that ThreadSanitizer learns no order but the driver's. */
static void set_flag(int* flag) { __atomic_store_n(flag, 1, __ATOMIC_RELAXED); }

static void await_flag(int* flag) {
  while (!__atomic_load_n(flag, __ATOMIC_RELAXED)) sched_yield();
}

typedef struct {
  Gpu* gpu;
  void* on_device;
  char* sent;
  char* received;
  int calls;
  int is_enqueued;
} Trip;

static Trip begin_trip(Gpu* gpu) {
  const Trip trip = {gpu, gpu_allocate(gpu, size), (char*)malloc(size), (char*)malloc(size), 0, 0};
  return trip;
}

static void end_trip(Trip* trip) {
  gpu_free(trip->gpu, trip->on_device);
  free(trip->sent);
  free(trip->received);
}

static void compare(void* data) {
  Trip* trip = (Trip*)data;
  CHECK(memcmp(trip->sent, trip->received, size) == 0);
  ++trip->calls;
}

static void enqueue_trip(Trip* trip, int value) {
  memset(trip->sent, value, size);
  trip->calls = 0;
  gpu_copy(trip->gpu, trip->on_device, trip->sent, size);
  gpu_copy(trip->gpu, trip->received, trip->on_device, size);
  gpu_call_back(trip->gpu, compare, trip);
}

static void take_results(Trip* trip) {
  compare(trip);
  CHECK(trip->calls == 2);
  memset(trip->received, 0, size);
}

static void* wait_for_other_threads_trip(void* data) {
  Trip* trip = (Trip*)data;
  await_flag(&trip->is_enqueued);
  gpu_wait(trip->gpu);
  take_results(trip);
  return NULL;
}

static void* work(void* unused) {
  Gpu* gpu = gpu_open();
  Trip trip = begin_trip(gpu);
  for (int round = 1; round <= rounds; ++round) {
    enqueue_trip(&trip, round);
    if (round % 2 == 0) gpu_wait(gpu);
    while (round % 2 != 0 && !gpu_is_idle(gpu)) sched_yield();
    take_results(&trip);
  }

  pthread_t waiter;
  pthread_create(&waiter, NULL, wait_for_other_threads_trip, &trip);
  enqueue_trip(&trip, 1);
  set_flag(&trip.is_enqueued);
  pthread_join(waiter, NULL);
  end_trip(&trip);

  gpu_free(gpu, gpu_allocate(gpu, (size_t)1 << 30));
  gpu_use_specialities(gpu);
  gpu_close(gpu);
  return unused;
}

/* Both race to make the first call of the process. */
static void work_on_two_threads(void) {
  pthread_t other;
  pthread_create(&other, NULL, work, NULL);
  work(NULL);
  pthread_join(other, NULL);
}

static int has_returned, has_written;
static long contested;

static void write_contested(void* unused) {
  await_flag(&has_returned);
  contested = unused == NULL;
  set_flag(&has_written);
}

static void race_with_a_callback(Gpu* gpu) {
  gpu_call_back(gpu, write_contested, NULL);
  set_flag(&has_returned);
  await_flag(&has_written);
  contested = 2;
  gpu_wait(gpu);
}

static void* lose_host_memory(void* unused) {
  void* volatile lost = malloc(size);
  return lost ? unused : NULL;
}

static const char* scenario;

static int is(const char* name) { return strcmp(scenario, name) == 0; }

int main(int argc, char** argv) {
  scenario = argv[argc - 1];
  if (is("correct")) work_on_two_threads();
  static Gpu* gpu; /* one that stays open is then no leak of host memory */
  gpu = gpu_open();
  Trip trip = begin_trip(gpu);
  enqueue_trip(&trip, 1);
  gpu_wait(gpu);

  if (is("race")) race_with_a_callback(gpu);
  if (is("overflow")) {
    char* half = (char*)malloc(size / 2);
    gpu_copy(gpu, half, trip.on_device, size);
    enqueue_trip(&trip, 2);
    gpu_wait(gpu);
    free(half);
  }
  if (is("undefined")) trip.calls += INT_MAX;  // undefined
  if (is("lose")) {
    /* A thread that has ended leaves no stale pointer on a stack. */
    pthread_t loser;
    pthread_create(&loser, NULL, lose_host_memory, NULL);
    pthread_join(loser, NULL);
  }
  static void** pool;
  if (is("keep") || is("drop")) {
    pool = (void**)calloc(4, sizeof(void*));
    pool[3] = gpu_allocate(gpu, size);  // pooled
    if (is("drop")) free(pool);
  }
  if (is("mistakes")) {
    gpu_allocate(gpu, size);        // leaked
    gpu_free(gpu, trip.on_device);  // freed early
  }
  if (is("touch")) *(volatile char*)trip.on_device = 1;              // touch
  if (is("memcpy")) memcpy(trip.sent, trip.on_device, size - argc);  // memcpy

  end_trip(&trip);
  if (is("keep")) exit(0);
  if (!is("mistakes") && !is("drop")) gpu_close(gpu);
  return is("status") ? 7 : 0;
}
