"""A seeded monorepo. Each package brings 50 files, 5 of them documents, and 30 commits."""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from generate import WORDS, Files, write_history

FILES_PER_PACKAGE = 50
COMMITS_PER_PACKAGE = 30
PACKAGES_PER_TEAM = 20
MODULES = 29
TEST_FILES = 15
FUNCTIONS = 4
CRITERIA = 8
NOTES = 3
CITATIONS_PER_NOTE = 4
# Every package of this many has a spec whose IDs, FR-001 and on, all the others of its kind declare too.
SHARING = 4
REQUIREMENTS = 3


@dataclass(frozen=True)
class Language:
    """Templates. A function's first line declares it, and a line of `trace` may follow."""

    manifest: tuple[str, str]
    module: str
    head: str
    function: str
    trace: str
    test_file: str
    test_head: str
    test: str
    test_name: str
    reference: str
    comment: str
    command: str


PYTHON = Language(
    manifest=("pyproject.toml", '[project]\nname = "{package}"\n'),
    module="{package}/{module}.py",
    head='"""The {module} of {package}."""\n\n\n',
    function="def {name}({noun}):\n    {noun}.limit = {number}\n    return {noun}.merge({number})\n\n\n",
    trace="    trace({number})\n",
    test_file="tests/test_{module}.py",
    test_head="from {package}.{module} import {names}\n\n\n",
    test="def {test}():\n    assert {name}(sample()) == {number}\n\n\n",
    test_name="test_{name}",
    reference="{path}::{test}",
    comment="#",
    command="pytest {path} -k {name}",
)
TYPESCRIPT = Language(
    manifest=("package.json", '{{"name": "{package}", "devDependencies": {{"vitest": "3"}}}}\n'),
    module="src/{module}.ts",
    head="// The {module} of {package}.\n\n",
    function="export function {name}({noun}: Item) {{\n  {noun}.limit = {number};\n  return {noun}.merge({number});\n}}\n\n",
    trace="  trace({number});\n",
    test_file="src/{module}.test.ts",
    test_head='import {{ expect, test }} from "vitest";\nimport {{ {names} }} from "./{module}";\n\n',
    test='test("{test}", () => {{\n  expect({name}(sample())).toBe({number});\n}});\n\n',
    test_name="{name}_works",
    reference='{path}::"{test}"',
    comment="//",
    command="npx vitest run {path} -t {name}",
)
GO = Language(
    manifest=("go.mod", "module example.invalid/{package}\n"),
    module="{module}.go",
    head="package {package}\n\n",
    function="func {name}({noun} Item) int {{\n\t{noun}.Limit = {number}\n\treturn {noun}.Merge({number})\n}}\n\n",
    trace="\ttrace({number})\n",
    test_file="{module}_test.go",
    test_head='package {package}\n\nimport "testing"\n\n',
    test="func {test}(t *testing.T) {{\n\tif {name}(sample()) != {number} {{\n\t\tt.Fail()\n\t}}\n}}\n\n",
    test_name="Test_{name}",
    reference="{path}::{test}",
    comment="//",
    command="cd {folder} && go test . -run {test}",
)


def module_name(module: int) -> str:
    """Every package has the same file names, as real ones do."""
    return f"{WORDS[module % len(WORDS)]}{module}"


@dataclass
class Package:
    number: int
    rng: random.Random
    # The functions that have a line of trace, by module and place, each with the commit that added it.
    traces: dict[tuple[int, int], int] = field(default_factory=dict)
    # The module, the function and the line of each citation.
    cited: list[tuple[int, int, int]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.language = (PYTHON, TYPESCRIPT, GO)[self.number % 3]
        self.name = f"pkg{self.number}"
        self.folder = f"packages/team{self.number // PACKAGES_PER_TEAM}/{self.name}"
        self.has_spec = self.number % SHARING == 0

    def path(self, template: str, module: int) -> str:
        return f"{self.folder}/{template.format(package=self.name, module=module_name(module))}"

    def function_name(self, module: int, index: int) -> str:
        return f"{WORDS[(self.number + index) % len(WORDS)]}_{module_name(module)}_p{self.number}n{index}"

    def test_name(self, module: int, index: int) -> str:
        return self.language.test_name.format(name=self.function_name(module, index))

    def pieces(self, module: int) -> list[str]:
        """A module's head, and then each function."""
        pieces = [self.language.head.format(package=self.name, module=module_name(module))]
        for index in range(FUNCTIONS):
            name = self.function_name(module, index)
            text = self.language.function.format(name=name, noun=WORDS[index], number=module * FUNCTIONS + index)
            if (module, index) in self.traces:
                text = text.replace("\n", "\n" + self.language.trace.format(number=self.traces[module, index]), 1)
            pieces.append(text)
        return pieces

    def module(self, module: int) -> Files:
        return {self.path(self.language.module, module): "".join(self.pieces(module))}

    def line_of(self, module: int, index: int) -> int:
        return 1 + "".join(self.pieces(module)[: index + 1]).count("\n")

    def test_file(self, module: int, mention: str | None) -> Files:
        names = [self.function_name(module, index) for index in range(FUNCTIONS)]
        text = self.language.test_head.format(package=self.name, module=module_name(module), names=", ".join(names))
        for index, name in enumerate(names):
            if mention and index == 1:
                text += f"{self.language.comment} {mention}\n"
            text += self.language.test.format(test=self.test_name(module, index), name=name, number=index)
        return {self.path(self.language.test_file, module): text}

    def sentence(self, module: int) -> str:
        return f"The {self.rng.choice(WORDS)} goes through `{self.function_name(module, 1)}`"

    def plan(self) -> str:
        """Criterion N is about module N. The first phase is done, and waits for that of the package before."""
        alias, test = f"P{self.number}", self.language.test_file
        command = self.language.command.format(
            path=self.path(test, 5), folder=self.folder, name=self.function_name(5, 1), test=self.test_name(5, 1)
        )
        reference = self.language.reference.format(path=self.path(test, 4), test=self.test_name(4, 1))
        proofs = {3: self.test_name(3, 1), 4: reference, 5: command}
        needs = f"**Depends on**\n- P{self.number - 1}A\n\n" if self.number % PACKAGES_PER_TEAM else ""
        text = f"# Plan of {self.name}\n\n### Phase 1 — Core (P{self.number}A)\n\n{needs}**Exit criteria**\n"
        for item in range(1, CRITERIA + 1):
            if item == 6:
                text += f"\n### Phase 2 — More ({alias}B)\n\n**Depends on**\n- {alias}A\n\n**Exit criteria**\n"
            is_ticked = item < 7 or (item == 7 and self.is_overclaimed())
            proof = f" Proven by `{proofs[item]}`." if item in proofs else ""
            text += f"- [{'x' if is_ticked else ' '}] {self.id(item)} — {self.sentence(item)}.{proof}\n"
        return text

    def id(self, item: int) -> str:
        return f"EC-P{self.number}{'A' if item < 6 else 'B'}-{item}"

    def is_overclaimed(self) -> bool:
        return self.number % 10 == 0

    def spec(self) -> str:
        items = (f"- [x] FR-00{item} — {self.sentence(CRITERIA + item)}.\n" for item in range(1, REQUIREMENTS + 1))
        return f"# Spec of {self.name}\n\n### Phase 1 — Needs (P{self.number}S)\n\n**Exit criteria**\n{''.join(items)}"

    def first_files(self) -> Files:
        manifest, content = self.language.manifest
        files = {
            f"{self.folder}/{manifest}": content.format(package=self.name),
            f"{self.folder}/ROADMAP.md": self.plan(),
        }
        mentions = {item: self.id(item) for item in (1, 2, 6)}
        if self.has_spec:
            files[f"{self.folder}/docs/needs.md"] = self.spec()
            mentions |= {CRITERIA + item: f"FR-00{item}" for item in range(1, REQUIREMENTS + 1)}
            # Only this one says which spec it means.
            mentions[CRITERIA + 1] += f" of {self.folder}/docs/needs.md"
        else:
            files[f"{self.folder}/README.md"] = f"# {self.name}\n\n{self.sentence(0)}.\n"
        for module in range(MODULES):
            files |= self.module(module)
        for module in range(TEST_FILES):
            files |= self.test_file(module, mentions.get(module))
        return files

    def edit(self, commit: int) -> Files:
        """A line comes or goes."""
        place = self.rng.randrange(MODULES), self.rng.randrange(FUNCTIONS)
        if self.traces.pop(place, None) is None:
            self.traces[place] = commit
        return self.module(place[0])

    def note(self, number: int) -> Files:
        text = f"# How {self.name} works\n\n"
        for module in self.rng.sample(range(MODULES), CITATIONS_PER_NOTE):
            line = self.line_of(module, 1)
            self.cited.append((module, 1, line))
            text += f"- {self.sentence(module)} (`{self.path(self.language.module, module)}:{line}`).\n"
        return {f"{self.folder}/docs/design{number}.md": text}

    def commits(self) -> Iterator[Files]:
        yield self.first_files()
        notes = self.rng.sample(range(1, COMMITS_PER_PACKAGE), NOTES)
        for commit in range(1, COMMITS_PER_PACKAGE):
            yield self.note(notes.index(commit)) if commit in notes else self.edit(commit)


def monorepo(folder: Path, files: int) -> Counter[str]:
    """The packages' commits are shuffled together, so each package's life spans most of the history."""
    rng = random.Random(3)
    packages = [Package(number, rng) for number in range(files // FILES_PER_PACKAGE)]
    turns = [package.commits() for package in packages] * COMMITS_PER_PACKAGE
    rng.shuffle(turns)
    write_history(folder, map(next, turns))
    moved = sum(line != it.line_of(module, index) for it in packages for module, index, line in it.cited)
    return Counter({"moved-ref": moved, "unproven-done": sum(it.is_overclaimed() for it in packages)})
