// cl_intel_global_variable_access 0.9.0, which is in no header. The functions are declared for
// their types alone.
#pragma once

#include <CL/cl.h>

namespace gpumock::opencl {

inline constexpr cl_command_type read_global_variable_command = 0x418E;
inline constexpr cl_command_type write_global_variable_command = 0x418F;

cl_int clEnqueueReadGlobalVariableINTEL(cl_command_queue, cl_program, const char*, cl_bool, size_t,
                                        size_t, void*, cl_uint, const cl_event*, cl_event*);
cl_int clEnqueueWriteGlobalVariableINTEL(cl_command_queue, cl_program, const char*, cl_bool, size_t,
                                         size_t, const void*, cl_uint, const cl_event*, cl_event*);

}  // namespace gpumock::opencl
