"""Whole-process medians and peak memory."""

import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Figure:
    seconds: float
    mebibytes: float
    output: str


def measure(command: list[str], folder: Path, runs: int) -> Figure:
    """Two runs come before the timed ones: one fills the caches, and GNU time reads the memory of the other."""
    with tempfile.NamedTemporaryFile("r") as report:
        for _ in range(2):
            first = subprocess.run(["time", "-f", "%M", "-o", report.name, *command], cwd=folder, capture_output=True, text=True)
        kibibytes = int(report.read().split()[-1])
    if first.returncode not in (0, 1):
        raise SystemExit(f"{' '.join(command[:3])} failed in {folder}:\n{first.stderr}")
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        times.append(time.perf_counter() - started)
    return Figure(statistics.median(times), kibibytes / 1024, first.stdout + first.stderr)
