"""Runs the example that comes with nvidia-ml-py, and checks what it prints."""

import example
import pynvml

report = example.deviceQuery()
for line in [
    "<driver_version>580.178.04</driver_version>",
    "<attached_gpus>2</attached_gpus>",
    '<gpu id="00000000:01:06.0">',
    "<product_name>NVIDIA H100 80GB HBM3</product_name>",
    "<virtualization_mode>None</virtualization_mode>",
]:
    assert line in report, report
assert "example.py:" not in report, report

pynvml.nvmlInit()
memory = pynvml.nvmlDeviceGetMemoryInfo(pynvml.nvmlDeviceGetHandleByIndex(1))
assert (memory.total, memory.used) == (85520809984, 503316480), memory
pynvml.nvmlShutdown()
