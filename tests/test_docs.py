"""The manual's commands run, its links lead somewhere, and its lists are complete."""

import ast
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import wirebook
import wirebook_explorer
from support.samples import builtin_samples, write_sample
from support.shared import ROOT
from wirebook.api.storage import local_files
from wirebook_explorer.identify.registry import LAYERS
from wirebook_explorer.layers.base import Spelling

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TUTORIAL = ROOT / "docs/tutorial.md"
"""Its commands need the files that it writes, so browser/test_tutorial.py runs them."""
PROTO = 'syntax = "proto3";\npackage shop;\n\n// A purchase.\nmessage Order { int32 id = 1; }\n'
NOT_PROBLEM_CODES = {
    "site-packages",
    "dist-packages",
    "clang-format",
    "code-block",
    "end-tag",
    "minus-zero",
    "big-endian",
    "little-endian",
}


def prose(page):
    return re.sub(r"(?ms)^(`{3,}).*?^\1$", "", page.read_text(encoding="utf-8"))


def blocks(page, language):
    """Not those quoted inside a longer fence."""
    fences = re.findall(r"(?ms)^(`{3,})(\w*)\n(.*?)^\1$", page.read_text(encoding="utf-8"))
    return [body for fence, name, body in fences if len(fence) == 3 and name == language]


def commands(page):
    lines = (line for block in blocks(page, "console") for line in block.splitlines())
    return [line[2:] for line in lines if line.startswith("$ wirebook")]


@pytest.fixture
def folder(tmp_path):
    for id in builtin_samples():
        write_sample(id, tmp_path)
    (tmp_path / "protos").mkdir()
    (tmp_path / "protos/shop.proto").write_text(PROTO)
    return tmp_path


@pytest.mark.parametrize(
    "page", [p for p in PAGES if commands(p) and p != TUTORIAL], ids=lambda page: page.name
)
def test_its_commands_and_programs_run(page, folder):
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    programs = [[sys.executable, "-c", block] for block in blocks(page, "python")]
    for command in [*commands(page), *programs]:
        run = subprocess.run(
            command,
            shell=isinstance(command, str),
            cwd=folder,
            env=os.environ | path,
            capture_output=True,
            text=True,
        )
        assert run.returncode == 0, (command, run.stderr)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_its_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\(([^):#]*)#?([^):]*)\)", re.sub("`.*?`", "", prose(page))
    ):
        path = (page.parent / target).resolve() if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", prose(path))
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    assert all(f"(docs/{page.name})" in prose(PAGES[0]) for page in PAGES[1:])


def test_the_public_names_are_documented():
    manual = prose(ROOT / "docs/command-line.md")
    assert all(f"wirebook.{name}" in manual for name in wirebook.__all__)
    assert all(f"| `{name}" in manual for name in vars(wirebook.Document) if name[0] != "_")


def problem_codes(nodes):
    """Words passed as a `code: str`, and hyphenated ones that are put in a tuple or `warn`ed of."""
    positions = {(node.name, code_position(node)) for node in nodes if hasattr(node, "name")}
    for node in nodes:
        function = getattr(node, "func", None)
        called = getattr(function, "attr", None) or getattr(function, "id", None)
        is_tuple = isinstance(node, ast.Tuple)
        for position, value in enumerate(node.elts if is_tuple else node.args if called else ()):
            word = value.value if isinstance(value, ast.Constant) else None
            if isinstance(word, str) and re.fullmatch(r"[a-z]+(-[a-z]\w*)*", word):
                is_loose = "-" in word and (is_tuple or called == "warn")
                if is_loose or (called, position) in positions:
                    yield word


def code_position(definition):
    if isinstance(definition, ast.ClassDef):
        methods = (each for each in definition.body if getattr(each, "name", "") == "__init__")
        definition = next(methods, definition)
    elif definition.name == "__init__":
        return None
    if isinstance(definition, ast.FunctionDef):
        names = [ast.unparse(arg) for arg in definition.args.args if arg.arg not in ("self", "cls")]
    elif isinstance(definition, ast.ClassDef):
        names = [ast.unparse(line) for line in definition.body if isinstance(line, ast.AnnAssign)]
    else:
        return None
    return names.index("code: str") if "code: str" in names else None


def test_the_problem_codes_are_those_documented():
    modules = [*Path(wirebook_explorer.__file__).parent.rglob("*.py"), Path(local_files.__file__)]
    nodes = [node for path in modules for node in ast.walk(ast.parse(path.read_bytes()))]
    first_cells = re.findall(r"(?m)^\| (`.*?) \|", prose(ROOT / "docs/problems.md"))
    documented = set(re.findall(r"`(.*?)`", " ".join(first_cells)))
    misspellings = {f"bad-{name}" for name, layer in LAYERS.items() if isinstance(layer, Spelling)}
    assert {*problem_codes(nodes), *misspellings} - NOT_PROBLEM_CODES == documented
