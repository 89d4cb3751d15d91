/* The work that features/table.py times through each interface. */
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Once in a process, before the others. The name is one of drivers.cpp. */
void open_driver(const char* name);
/* Does the feature's work once. Throws bench::NotInThisApi. */
void do_feature(const char* name, size_t size);

#ifdef __cplusplus
}
#endif
