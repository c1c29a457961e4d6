#!/usr/bin/env python3
"""Times `roadmap lsp` from an edit to its diagnostics, beside a cached `check`, and watches its memory. Linux only."""

import argparse
import json
import re
import statistics
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
CHECK_RUNS = 7


class Server:
    def __init__(self, roadmap: Path, folder: Path) -> None:
        self.process = subprocess.Popen([roadmap, "lsp"], cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.send("initialize", {"processId": None, "rootUri": folder.as_uri(), "capabilities": {}}, {"id": 1})
        self.wait_for(b"capabilities")
        self.send("initialized", {})

    def send(self, method: str, params: object, more: dict[str, int] | None = None) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **(more or {})}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def wait_for(self, text: bytes) -> None:
        assert self.process.stdout
        while header := self.process.stdout.readline():
            self.process.stdout.readline()
            if text in self.process.stdout.read(int(header.split(b":")[1])):
                return
        raise SystemExit("the server ended")

    def mebibytes(self) -> float:
        found = re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())
        assert found
        return int(found[1]) / 1024


def cached_check(roadmap: Path, folder: Path) -> float:
    times = []
    for _ in range(CHECK_RUNS + 1):
        started = time.perf_counter()
        subprocess.run([roadmap, "check"], check=False, cwd=folder, capture_output=True)
        times.append(time.perf_counter() - started)
    # The first run fills the cache.
    return statistics.median(times[1:])


class File(NamedTuple):
    """An unsaved file. Each edit moves its text down a line."""

    path: str
    text: str


DOCUMENT = File("specs/benchmark.md", "- [ ] EC-BENCH-1 — It works.\n- [ ] EC-BENCH-1 — It works twice.\n")
TEST = File("tests/test_benchmark.py", "def test_it():\n    assert works()\n")
WEAK_TEST = File("tests/test_weak_benchmark.py", "def test_it():\n    pass\n")


def edit(server: Server, uri: str, file: File, number: int) -> float:
    """The time until the edited file has its diagnostics."""
    started = time.perf_counter()
    change = {"textDocument": {"uri": uri, "version": number}, "contentChanges": [{"text": "\n" * number + file.text}]}
    server.send("textDocument/didChange", change)
    server.wait_for(b'"version":%d}' % number)
    return time.perf_counter() - started


def edit_and_ask(server: Server, uri: str, file: File, number: int) -> float:
    """The time until all files have theirs, which the server sees to before it answers a request."""
    started = time.perf_counter()
    edit(server, uri, file, number)
    server.send("textDocument/codeLens", {"textDocument": {"uri": uri}}, {"id": number})
    server.wait_for(b'"id":%d,' % number)
    return time.perf_counter() - started


def measure(roadmap: Path, folder: Path, file: File, edits: int) -> str:
    check = cached_check(roadmap, folder)
    server = Server(roadmap, folder)
    uri = (folder / file.path).as_uri()
    server.send("textDocument/didOpen", {"textDocument": {"uri": uri, "version": 0, "languageId": "", "text": ""}})
    times = []
    memory = []
    for number in range(1, edits + 1):
        times.append(edit(server, uri, file, number))
        memory.append(server.mebibytes())
    whole = [edit_and_ask(server, uri, file, edits + number) for number in range(1, CHECK_RUNS + 1)]
    server.process.kill()
    slow = statistics.quantiles(times[1:], n=20)[-1]
    seconds = f"{check:.3f} | {slow:.3f} | {statistics.median(whole):.3f}"
    return f"| {folder.name} | {file.path} | {seconds} | {memory[edits // 10]:.0f} | {memory[-1]:.0f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--roadmap", type=Path, default=ROOT / "target/release/roadmap")
    parser.add_argument("--edits", type=int, default=1000)
    options = parser.parse_args()
    seconds = "Cached `check`, s | The edited file, 95th percentile, s | All files, s"
    print(f"| Repository | Edited | {seconds} | MiB after a tenth | MiB at the end |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for folder in options.repositories:
        for file in (DOCUMENT, TEST, WEAK_TEST):
            print(measure(options.roadmap.resolve(), folder.resolve(), file, options.edits), flush=True)


if __name__ == "__main__":
    main()
