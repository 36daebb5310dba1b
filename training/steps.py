"""The step of gradient descent that all networks here are trained with."""

import time

import torch
from torch import Tensor, nn

_STEPS_BETWEEN_REPORTS = 50


class Steps:
    """Takes `count` steps, and prints the mean loss now and then."""

    def __init__(self, network: nn.Module, optimizer: torch.optim.Optimizer, count: int) -> None:
        self._network, self._optimizer, self._count = network, optimizer, count
        self._losses: list[float] = []
        self._started = time.monotonic()

    def take(self, loss: Tensor, *rates: float) -> None:
        """There is a learning rate for each group of parameters."""
        for group, rate in zip(self._optimizer.param_groups, rates, strict=True):
            group["lr"] = rate
        loss.backward()
        nn.utils.clip_grad_norm_(self._network.parameters(), 1.0)
        self._optimizer.step()
        self._optimizer.zero_grad()
        self._losses.append(loss.item())
        if len(self._losses) % _STEPS_BETWEEN_REPORTS == 0:
            mean = sum(self._losses[-_STEPS_BETWEEN_REPORTS:]) / _STEPS_BETWEEN_REPORTS
            seconds = time.monotonic() - self._started
            print(f"step {len(self._losses)} of {self._count}: loss {mean:.3f}, {seconds:.0f} s", flush=True)
