// Lets a memory pool tell gpumock which blocks it hands out and takes back, so that overruns, stale
// uses and leaks inside the pool are found. There is nothing to link. Without gpumock, the first
// mark of each source file looks for it, and every later one is a load and a branch.
//
// `pool` is any address that tells this pool from others. `block` lies in memory from a driver, or
// is a cl_mem, and then stands for the first `size` bytes of that buffer. Marks on other memory are
// ignored. Any thread may call any function.
#pragma once

#include <stddef.h>

// The numbers are stable: other languages pass them to gpumock_pool_mark in libgpumock_core.so.
enum {
  GPUMOCK_POOL_CREATE = 1,
  GPUMOCK_POOL_DESTROY = 2,
  GPUMOCK_POOL_HAND_OUT = 3,
  GPUMOCK_POOL_TAKE_BACK = 4,
  GPUMOCK_POOL_TAKE_BACK_ALL = 5,
  GPUMOCK_POOL_BEGIN_OWN_WORK = 6,
  GPUMOCK_POOL_END_OWN_WORK = 7,
  GPUMOCK_POOL_HAND_OUT_FILLED = 8
};

// NOLINTBEGIN(modernize-*): this is C.
typedef void (*gpumock_pool_marker)(int mark, const void* pool, const void* block, size_t size);

#if defined(__linux__) && defined(__GNUC__) && !defined(GPUMOCK_NO_POOL_MARKS)
// Weak, so that the program need not link libdl where that is apart from the C library.
static void* gpumock_pool_dlopen(const char*, int) __attribute__((weakref("dlopen")));
static gpumock_pool_marker gpumock_pool_dlsym(void*, const char*) __attribute__((weakref("dlsym")));
static char* gpumock_pool_dlerror(void) __attribute__((weakref("dlerror")));
static unsigned long gpumock_pool_getauxval(unsigned long) __attribute__((weakref("getauxval")));

// Null without gpumock, whose library is on no search path but that of its own runs.
static inline gpumock_pool_marker gpumock_pool_find_marker(void) {
  static gpumock_pool_marker marker;
  static int has_looked;
  if (__builtin_expect(!__atomic_load_n(&has_looked, __ATOMIC_ACQUIRE), 0)) {
    // A static program has no dynamic linker, and so no driver.
    if (gpumock_pool_dlopen && gpumock_pool_getauxval && gpumock_pool_getauxval(/*AT_BASE*/ 7)) {
      void* library = gpumock_pool_dlopen("libgpumock_core.so", /*RTLD_LAZY*/ 1);
      if (library)
        __atomic_store_n(&marker, gpumock_pool_dlsym(library, "gpumock_pool_mark"),
                         __ATOMIC_RELAXED);
      gpumock_pool_dlerror();
    }
    __atomic_store_n(&has_looked, 1, __ATOMIC_RELEASE);
  }
  return __atomic_load_n(&marker, __ATOMIC_RELAXED);
}
#else
static inline gpumock_pool_marker gpumock_pool_find_marker(void) { return NULL; }
#endif

static inline void gpumock_pool_send(int mark, const void* pool, const void* block, size_t size) {
  const gpumock_pool_marker marker = gpumock_pool_find_marker();
  if (marker) marker(mark, pool, block, size);
}

// Whether gpumock is there. A pool may then leave gaps between its blocks, and reuse them late.
static inline int gpumock_pool_is_checked(void) { return gpumock_pool_find_marker() ? 1 : 0; }

// Optional. The `size` bytes at `pool` are the pool's books: a block to which only they lead at
// exit is lost, and not kept.
static inline void gpumock_pool_create(const void* pool, size_t size) {
  gpumock_pool_send(GPUMOCK_POOL_CREATE, pool, NULL, size);
}

// Its memory may be used whole again. Blocks that are still out are leaks.
static inline void gpumock_pool_destroy(const void* pool) {
  gpumock_pool_send(GPUMOCK_POOL_DESTROY, pool, NULL, 0);
}

// `size` is what the caller asked for, before any rounding. The block may lie in another pool's.
// Its bytes count as unwritten.
static inline void gpumock_pool_hand_out(const void* pool, const void* block, size_t size) {
  gpumock_pool_send(GPUMOCK_POOL_HAND_OUT, pool, block, size);
}

// For a block whose contents the pool promises: one that it has cleared, or has grown in place.
static inline void gpumock_pool_hand_out_filled(const void* pool, const void* block, size_t size) {
  gpumock_pool_send(GPUMOCK_POOL_HAND_OUT_FILLED, pool, block, size);
}

// Commands that have been enqueued may still use it, and later ones may not.
static inline void gpumock_pool_take_back(const void* pool, const void* block) {
  gpumock_pool_send(GPUMOCK_POOL_TAKE_BACK, pool, block, 0);
}

// As an arena does when it is reset.
static inline void gpumock_pool_take_back_all(const void* pool) {
  gpumock_pool_send(GPUMOCK_POOL_TAKE_BACK_ALL, pool, NULL, 0);
}

// Commands that this thread enqueues between these two are not held to any block: for a pool that
// clears or compacts its chunks. They nest.
static inline void gpumock_pool_begin_own_work(void) {
  gpumock_pool_send(GPUMOCK_POOL_BEGIN_OWN_WORK, NULL, NULL, 0);
}

static inline void gpumock_pool_end_own_work(void) {
  gpumock_pool_send(GPUMOCK_POOL_END_OWN_WORK, NULL, NULL, 0);
}
// NOLINTEND(modernize-*)
