"""Whole-process medians and peak memory."""

import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Job:
    work: str
    tool: str
    command: list[str]
    folder: Path
    mebibytes: float = 0
    times: list[float] = field(default_factory=list)

    def rehearse(self) -> str:
        """Gives the output. One run fills the caches, and GNU time reads the memory of the next."""
        with tempfile.NamedTemporaryFile("r") as report:
            command = ["time", "-f", "%M", "-o", report.name, *self.command]
            for _ in range(2):
                run = subprocess.run(command, check=False, cwd=self.folder, capture_output=True, text=True)
            self.mebibytes = int(report.read().split()[-1]) / 1024
        if run.returncode not in (0, 1):
            raise SystemExit(f"{self.tool} failed in {self.folder}:\n{run.stderr}")
        return run.stdout + run.stderr


def table(jobs: list[Job], rounds: int) -> str:
    """Every round runs every job, so that a machine whose speed drifts favours none of them."""
    for _ in range(rounds):
        for job in jobs:
            started = time.perf_counter()
            subprocess.run(
                job.command, check=False, cwd=job.folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            )
            job.times.append(time.perf_counter() - started)
    rows = (f"| {job.work} | {job.tool} | {statistics.median(job.times):.3f} | {job.mebibytes:.0f} |" for job in jobs)
    return "\n".join(["| Work | Tool | Median, s | Peak, MiB |", "|---|---|--:|--:|", *rows])
