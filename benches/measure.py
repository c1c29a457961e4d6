"""Whole-process medians and peak memory."""

import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path


@dataclass
class Job:
    work: str
    tool: str
    command: list[str]
    folder: Path
    # Called before each run, and not timed.
    prepare: Callable[[], None] = lambda: None
    # Its standard input.
    given: str = ""
    mebibytes: float = 0
    times: list[float] = field(default_factory=list)
    cpu_times: list[float] = field(default_factory=list)

    def rehearse(self) -> str:
        """Gives the output. One run fills the caches, and GNU time reads the memory of the next."""
        with tempfile.NamedTemporaryFile("r") as report:
            command = ["time", "-f", "%M", "-o", report.name, *self.command]
            for _ in range(2):
                self.prepare()
                run = subprocess.run(
                    command, check=False, cwd=self.folder, input=self.given, capture_output=True, text=True
                )
            self.mebibytes = int(report.read().split()[-1]) / 1024
        if run.returncode not in (0, 1):
            raise SystemExit(f"{self.tool} failed in {self.folder}:\n{run.stderr}")
        return run.stdout + run.stderr

    def run(self) -> None:
        self.prepare()
        cpu_before = cpu_of_children()
        started = time.perf_counter()
        unread = subprocess.DEVNULL
        subprocess.run(
            self.command, check=False, cwd=self.folder, input=self.given.encode(), stdout=unread, stderr=unread
        )
        self.times.append(time.perf_counter() - started)
        self.cpu_times.append(cpu_of_children() - cpu_before)


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_rounds(jobs: list[Job], rounds: int) -> None:
    """Every round runs every job, so that a machine whose speed drifts favours none of them."""
    for _ in range(rounds):
        for job in jobs:
            job.run()


def table(jobs: list[Job], rounds: int) -> str:
    # In one long round over all the works, files can drop out of the page cache between their turns.
    for _, of_one_work in groupby(jobs, lambda job: job.work):
        run_rounds(list(of_one_work), rounds)
    rows = (f"| {job.work} | {job.tool} | {statistics.median(job.times):.3f} | {job.mebibytes:.0f} |" for job in jobs)
    return "\n".join(["| Work | Tool | Median, s | Peak, MiB |", "|---|---|--:|--:|", *rows])


def sizes_table(pairs: list[tuple[Job, Job]], rounds: int) -> str:
    """Each pair is one command in a small repository and in one ten times as large."""
    rows = [
        f"| Command | {pairs[0][0].work}, s | {pairs[0][1].work}, s | Ratio | Ratio of CPU time | Peak, MiB |",
        "|---|--:|--:|--:|--:|--:|",
    ]
    for small, large in pairs:
        run_rounds([small, large], rounds)
        before, after = statistics.median(small.times), statistics.median(large.times)
        cpu = statistics.median(large.cpu_times) / statistics.median(small.cpu_times)
        rows.append(
            f"| {small.tool} | {before:.3f} | {after:.3f} | {after / before:.1f} | {cpu:.1f} | {large.mebibytes:.0f} |"
        )
    return "\n".join(rows)


def growth_table(pairs: list[tuple[Job, Job]], rounds: int) -> str:
    """Each pair is the same work at one size and at ten times that."""
    rows = ["| Work | Command | CPU, s | At ten times the input | Ratio |", "|---|---|--:|--:|--:|"]
    for small, large in pairs:
        run_rounds([small, large], rounds)
        before, after = statistics.median(small.cpu_times), statistics.median(large.cpu_times)
        rows.append(f"| {small.work} | {small.tool} | {before:.3f} | {after:.3f} | {after / before:.1f} |")
    return "\n".join(rows)
