"""A correct PyOpenCL program. It checks the results of its copies and kernels."""

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array

SOURCE = """
kernel void scale(global float* values, float factor) { values[get_global_id(0)] *= factor; }
"""

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
print(context.devices[0].name)

values = np.arange(256, dtype=np.float32)
first = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)
second = cl.Buffer(context, cl.mem_flags.READ_WRITE, values.nbytes)
gate = cl.UserEvent(context)
copied = cl.enqueue_copy(queue, second, first, wait_for=[gate])
assert copied.command_execution_status != cl.command_execution_status.COMPLETE
gate.set_status(cl.command_execution_status.COMPLETE)
result = np.empty_like(values)
cl.enqueue_copy(queue, result, second, wait_for=[copied])
assert (result == values).all()

mapped, _ = cl.enqueue_map_buffer(queue, second, cl.map_flags.READ, 0, values.shape, values.dtype)
assert mapped[255] == 255
mapped.base.release(queue)

program = cl.Program(context, SOURCE).build()
assert program.scale.num_args == 2
launched = program.scale(queue, values.shape, None, second, np.float32(2))
launched.wait()
assert launched.profile.end >= launched.profile.start
cl.enqueue_copy(queue, result, second)
assert (result == 2 * values).all()

array = cl_array.to_device(queue, values)
assert (array.copy().get() == values).all()
assert ((2 * array + array).get() == 3 * values).all()
print("done")
