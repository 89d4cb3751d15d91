/* What the plug-in of each API offers to host.c. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

enum { queue_count = 3, buffer_count = 4, byte_count = 64 };

#define CHECK(call) ((call) == 0 ? (void)0 : (fprintf(stderr, "%s failed\n", #call), _Exit(70)))

/* Fills buffers from several queues, with callbacks. With mistakes, the queues race, and it leaks.
 */
void work(int has_mistakes);
/* Has a driver thread call `function`, and waits for that. */
void call_on_driver_thread(void (*function)(void*));
