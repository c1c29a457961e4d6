"""Seeded repositories whose findings are known."""

import random
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

Files = dict[str, str]

CRITERIA_PER_DOCUMENT = 100
FUNCTIONS_PER_FILE = 25
CITED_FILES = 200
WORDS = [
    "record",
    "batch",
    "upload",
    "session",
    "token",
    "cursor",
    "buffer",
    "schema",
    "window",
    "ledger",
    "packet",
    "worker",
]


def write_history(folder: Path, commits: Iterator[Files]) -> None:
    """Makes a packed repository with one commit for each set of changed files."""
    folder.mkdir(parents=True)
    subprocess.run(["git", "init", "-q", "-b", "main"], cwd=folder, check=True)
    with subprocess.Popen(["git", "fast-import", "--quiet"], cwd=folder, stdin=subprocess.PIPE, text=True) as git:
        assert git.stdin
        for number, files in enumerate(commits):
            stamp = f"Bench <bench@example.invalid> {1_600_000_000 + 600 * number} +0000"
            git.stdin.write(f"commit refs/heads/main\ncommitter {stamp}\ndata 6\nChange\n")
            for path, text in files.items():
                git.stdin.write(f"M 644 inline {path}\ndata {len(text.encode())}\n{text}\n")
    # fast-import chooses poor deltas, and no real clone looks like that.
    subprocess.run(["git", "repack", "-adfq"], cwd=folder, check=True)
    subprocess.run(["git", "reset", "-q", "--hard"], cwd=folder, check=True)


def function(rng: random.Random, name: str, is_test: bool) -> str:
    """Eight lines."""
    first, second = rng.sample(WORDS, 2)
    last = f"assert {second}.size == {rng.randrange(999)}" if is_test else f"return {second}.merge({first})"
    return (
        f"def {name}({first}):\n    {second} = load_{name}({first}, limit={rng.randrange(999)})\n"
        f"    for item in {second}.items():\n        if item.is_stale():\n            {first}.drop(item)\n    {last}\n\n\n"
    )


def criteria(folder: Path, count: int, for_duvet: bool) -> Counter[str]:
    """One Python file of 200 lines for each criterion, every second one a test. One in a hundred is ticked without."""
    rng = random.Random(1)
    files: Files = {}
    for number in range(count):
        document, item = divmod(number, CRITERIA_PER_DOCUMENT)
        spec, alias, is_test = f"specs/part{document}.md", f"D{document}P{item // 10}", item % 2 == 0
        sentence = f"The {rng.choice(WORDS)} MUST keep {rng.choice(WORDS)} number {number}."
        text = files.get(spec, "# Part\n")
        if for_duvet:
            files[spec] = f"{text}\n## Item {item}\n\n{sentence}\n"
            mention = f"#= {spec}#item-{item}\n" + ("#= type=test\n" if is_test else "") + f"#% {sentence}\n"
        else:
            heading = f"\n### Phase {item // 10} — Work ({alias})\n\n**Exit criteria**\n" if item % 10 == 0 else ""
            files[spec] = f"{text}{heading}- [{'x' if is_test or item == 1 else ' '}] EC-{alias}-{item} — {sentence}\n"
            mention = f"# EC-{alias}-{item}\n"
        prefix = "test_" if is_test else ""
        functions = [function(rng, f"{prefix}step_{number}_{index}", is_test) for index in range(FUNCTIONS_PER_FILE)]
        functions.insert(rng.randrange(1, FUNCTIONS_PER_FILE), mention)
        files[f"{'tests' if is_test else 'src'}/part{document}/{prefix}item{item}.py"] = "".join(functions)
    if for_duvet:
        specs = "".join(f'[[specification]]\nsource = "{path}"\n' for path in files if path.startswith("specs/"))
        sources = '[[source]]\npattern = "**/*.py"\ncomment-style = { meta = "#=", content = "#%" }\n'
        files[".duvet/config.toml"] = (
            f"'$schema' = 'https://awslabs.github.io/duvet/config/v0.4.0.json'\n{sources}{specs}"
        )
    write_history(folder, iter([files]))
    return Counter({"unproven-done": count // CRITERIA_PER_DOCUMENT})


def history(folder: Path, commits: int, citations: int) -> Counter[str]:
    """Documents of 20 citations, written at even intervals while each commit edits one of 200 files."""
    rng = random.Random(2)
    code = [
        [function(rng, f"step_{file}_{index}", False) for index in range(FUNCTIONS_PER_FILE)]
        for file in range(CITED_FILES)
    ]
    cited: list[tuple[int, int, int]] = []

    def path(file: int) -> str:
        return f"src/part{file // 20}/module{file}.py"

    def line_of(file: int, index: int) -> int:
        return 1 + sum(text.count("\n") for text in code[file][:index])

    def cite() -> str:
        file, index = rng.randrange(CITED_FILES), rng.randrange(FUNCTIONS_PER_FILE)
        cited.append((file, index, line_of(file, index)))
        return f"- The {rng.choice(WORDS)} goes through `step_{file}_{index}` (`module{file}.py:{line_of(file, index)}`).\n"

    def changes() -> Iterator[Files]:
        yield {path(file): "".join(functions) for file, functions in enumerate(code)}
        for number in range(1, commits):
            file, index = rng.randrange(CITED_FILES), rng.randrange(FUNCTIONS_PER_FILE)
            definition, _, body = code[file][index].partition("\n")
            # A line comes or goes, so that files keep their size however long the history is.
            body = body.partition("\n")[2] if body.startswith("    trace") else f"    trace({number})\n{body}"
            code[file][index] = f"{definition}\n{body}"
            files = {path(file): "".join(code[file])}
            if len(cited) < citations * number / commits:
                files[f"docs/note{number}.md"] = "".join(cite() for _ in range(20))
            yield files

    write_history(folder, changes())
    return Counter({"moved-ref": sum(line != line_of(file, index) for file, index, line in cited)})
