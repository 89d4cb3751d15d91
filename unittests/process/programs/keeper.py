"""Ends with an allocation of 4096 bytes left, in the way that its argument names."""

import atexit
import ctypes
import sys
import threading

cuda = ctypes.CDLL("libcudart.so.13")
pool = {}


def allocate():
    pointer = ctypes.c_void_p()
    assert cuda.cudaMalloc(ctypes.byref(pointer), ctypes.c_size_t(4096)) == 0
    return pointer


def keep_in_cycle():
    cycle = [allocate()]
    cycle.append(cycle)


def keep_in_finalizer():
    atexit.register(id, allocate())


def lose_with_list():
    pool["free"] = [allocate().value]
    del pool["free"]


def on_thread(function):
    thread = threading.Thread(target=function)
    thread.start()
    thread.join()


ENDINGS = {
    "kept by ctypes": lambda: pool.update(block=allocate()),
    "kept as an integer": lambda: pool.update(block=[(allocate().value, 4096)]),
    "kept as a key": lambda: pool.update({allocate().value: 4096}),
    "kept in a long list": lambda: pool.update(blocks=[0] * 100_000 + [allocate().value]),
    "kept by garbage that is not collected yet": keep_in_cycle,
    "kept for an exit function": keep_in_finalizer,
    "kept by an exit function": lambda: (
        atexit.register(lambda: pool.update(block=allocate())),
        cuda.cudaFree(None),
    ),
    "kept by a thread": lambda: on_thread(lambda: pool.update(block=allocate())),
    "kept at sys.exit": lambda: (pool.update(block=allocate().value), sys.exit()),
    "lost at once": allocate,
    "lost as an integer": lambda: allocate().value,
    "lost with its list": lose_with_list,
    "lost by a thread": lambda: on_thread(allocate),
    "lost before sys.exit": lambda: (allocate() and None, sys.exit()),
}

if len(sys.argv) == 1:
    print(*ENDINGS, sep="\n")
else:
    ENDINGS[sys.argv[1]]()
