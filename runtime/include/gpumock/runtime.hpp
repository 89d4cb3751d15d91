// A small GPU runtime with SYCL's interop rules. Link gpumock::runtime.
//
// This header includes no vendor's header. To reach native handles, also include the back end's
// own, such as <gpumock/runtime/opencl.hpp>.
#pragma once

#include <gpumock/runtime/buffer.hpp>
#include <gpumock/runtime/context.hpp>
#include <gpumock/runtime/device.hpp>
#include <gpumock/runtime/error.hpp>
#include <gpumock/runtime/event.hpp>
#include <gpumock/runtime/graph.hpp>
#include <gpumock/runtime/interop.hpp>
#include <gpumock/runtime/launch.hpp>
#include <gpumock/runtime/native_command.hpp>
#include <gpumock/runtime/program.hpp>
#include <gpumock/runtime/queue.hpp>
#include <gpumock/runtime/raw_kernel_arg.hpp>
