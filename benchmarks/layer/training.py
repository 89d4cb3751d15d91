"""Trains a small model on two streams, with a CUDA graph and without. It needs a GPU and PyTorch.

Run it alone and under `gpumock run --driver real`, in turns, and divide the times.
"""

import time
from collections.abc import Callable

import torch  # type: ignore[import-not-found]

ROUNDS = 10
STEPS = 50

torch.manual_seed(1)
torch.backends.cudnn.deterministic = True
nn = torch.nn
layers = [nn.Conv2d(3, 64, 3), nn.ReLU()]
for _ in range(3):
    layers += [nn.Conv2d(64, 64, 3), nn.BatchNorm2d(64), nn.ReLU()]
model = nn.Sequential(*layers, nn.Flatten(), nn.Linear(64 * 24 * 24, 10)).cuda()
optimiser = torch.optim.SGD(model.parameters(), lr=0.0001)
batch = torch.randn(128, 3, 32, 32).pin_memory()
inputs = torch.empty_like(batch, device="cuda")
labels = torch.randint(10, (128,), device="cuda")
loss = torch.zeros((), device="cuda")
uploads, compute = torch.cuda.Stream(), torch.cuda.Stream()
torch.cuda.synchronize()


def train() -> None:
    optimiser.zero_grad(set_to_none=True)
    error = nn.functional.cross_entropy(model(inputs), labels)
    error.backward()
    optimiser.step()
    loss.copy_(error.detach())


def best_milliseconds(work: Callable[[], None]) -> float:
    times = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        for _ in range(STEPS):
            with torch.cuda.stream(uploads):
                inputs.copy_(batch, non_blocking=True)
            compute.wait_stream(uploads)
            with torch.cuda.stream(compute):
                work()
                loss.item()
        times.append((time.perf_counter() - start) / STEPS * 1000)
    return min(times)


eager = best_milliseconds(train)
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph, stream=compute):
    train()
print(f"eager {eager:.3f} ms, graph {best_milliseconds(graph.replay):.3f} ms, loss {loss.item()}")
