#!/usr/bin/env python3
"""Set up .venv from locked versions, then build, serve, test or measure Wirebook.

    python3 build.py [OPTIONS]               write the site to site/
    python3 build.py serve [OPTIONS]         serve it, and rebuild on every change
    python3 build.py test [--all] [OPTIONS]  run the tests; --all adds the slow and heavy ones
    python3 build.py lint                    check style, types and layers
    python3 build.py bench [OPTIONS]         time Wirebook beside other tools
    python3 build.py fuzz TARGET [SECONDS]   fuzz wire, tfrecord, bundle or snappy
    python3 build.py lock [--upgrade]        rewrite the lock files

OPTIONS go to `wirebook build`, `wirebook serve`, pytest or the benchmark runner.
"""

from __future__ import annotations

import hashlib
import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent
CHECKS = ROOT / ".ci"
CONSTRAINTS = CHECKS / "constraints.txt"
SABLEDOCS_LOCK = CHECKS / "sabledocs.txt"
VENV = ROOT / ".venv"
TOOLS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = TOOLS / ("python.exe" if os.name == "nt" else "python")

HEADLESS_SHELL = "chromium-headless-shell"
"""Chromium without its windows, in which the tests take about a quarter less time."""
CHROMIUM = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
)
FIREFOX = (
    "firefox-esr",
    "firefox",
    "/Applications/Firefox.app/Contents/MacOS/firefox",
    r"C:\Program Files\Mozilla Firefox\firefox.exe",
)


# Commands


def build(options: list[str]) -> None:
    install()
    run(TOOLS / "wirebook", "build", *options)


def serve(options: list[str]) -> None:
    install()
    run(TOOLS / "wirebook", "serve", *options)


def test(options: list[str]) -> None:
    everything = "--all" in options
    install("test", *(["heavy", "remote", "cluster"] if everything else []))
    provide_chromium(HEADLESS_SHELL)
    # Tests start hundreds of processes, and each would otherwise compile the source again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    if everything:
        provide_heavy_programs()
    # The first build fetches and compiles the browser's assets. Here its progress can be seen.
    run(TOOLS / "wirebook", "build")
    selection = [] if everything else ["-m", "not heavy"]
    options = options or ["--numprocesses", "auto", "--maxprocesses", "4", "--dist", "loadfile"]
    run(TOOLS / "pytest", *selection, *(option for option in options if option != "--all"))


def lint(options: list[str]) -> None:
    install("lint")
    node_tools = install_node_tools()
    folders = [ROOT / name for name in ("explorer", "generator", "tests", ".ci/types")]
    biome, tsc = node_tools / "@biomejs/biome/bin/biome", node_tools / "typescript/bin/tsc"
    checks: dict[str, tuple[Path, list[str | Path]]] = {
        "ruff check": (ROOT, [TOOLS / "ruff", "check"]),
        "ruff format": (ROOT, [TOOLS / "ruff", "format", "--check"]),
        "mypy": (ROOT, [TOOLS / "mypy"]),
        "import-linter": (ROOT, [TOOLS / "lint-imports", CHECKS / "imports.toml"]),
        "Biome": (CHECKS, ["node", biome, "check", "--error-on-warnings", *folders]),
        "tsc": (ROOT, ["node", tsc, "--project", CHECKS]),
    }
    failed = []
    for name, (folder, command) in checks.items():
        say(name)
        if subprocess.run(command, cwd=folder).returncode:
            failed.append(name)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


def bench(options: list[str]) -> None:
    install("test", "heavy", "cluster", "bench")
    provide_chromium()
    os.environ.update(WIREBOOK_SABLEDOCS=str(install_sabledocs()), PYTHONPATH=str(ROOT / "tests"))
    run(PYTHON, "-m", "bench.run", *options)


def fuzz(options: list[str]) -> None:
    install("test", "fuzz")
    os.environ.update(PYTHONPATH=str(ROOT / "tests"))
    run(PYTHON, "-m", "fuzz.run", *options)


def lock(options: list[str]) -> None:
    install("lock")
    resolve: list[str | Path] = [TOOLS / "uv", "pip", "compile", "--quiet", *options]
    resolve += ["--universal", "--python-version=3.11", "--no-header", "--no-annotate"]
    groups = [f"--group={name}" for name in project()["dependency-groups"] if name != "sabledocs"]
    # TensorFlow's wheels each pin h5py, differently for each Python, which no lock can express.
    run(
        *resolve,
        "pyproject.toml",
        "--all-extras",
        *groups,
        "--no-emit-package=h5py",
        "-o",
        CONSTRAINTS,
    )
    run(*resolve, "--group=sabledocs", "-o", SABLEDOCS_LOCK)
    run(npm(), "install", "--package-lock-only", folder=CHECKS)
    run(PYTHON, "-m", "wirebook.assets.relock")


# Packages


def install(*groups: str) -> None:
    """Make sure that .venv holds Wirebook and these dependency groups or extras, as locked."""
    if not PYTHON.exists() or not (VENV / "stamps").is_dir():
        say("Creating .venv")
        run(sys.executable, "-m", "venv", VENV)
        (VENV / "stamps").mkdir(exist_ok=True)
    declared = project()["dependency-groups"] | project()["project"]["optional-dependencies"]
    steps = {
        "packaging": declared["packaging"],
        "wirebook": ["--no-build-isolation", "--editable", str(ROOT)],
        **{group: declared[group] for group in groups},
    }
    for name, arguments in steps.items():
        stamp = stamp_for(name, ROOT / "pyproject.toml", CONSTRAINTS)
        if not stamp.exists():
            say(f"Installing Python packages: {name}")
            pip_install(PYTHON, "--constraint", CONSTRAINTS, *arguments)
            renew(stamp)


def install_sabledocs() -> Path:
    tools = VENV / "sabledocs" / TOOLS.name
    stamp = stamp_for("sabledocs", SABLEDOCS_LOCK)
    if not stamp.exists():
        say("Installing sabledocs")
        run(sys.executable, "-m", "venv", tools.parent)
        pip_install(tools / PYTHON.name, "--requirement", SABLEDOCS_LOCK)
        renew(stamp)
    return tools / "sabledocs"


def pip_install(python: Path, *arguments: str | Path) -> None:
    """The user's mirrors apply, but not their version pins or `--user`: these are our own locks."""
    pip = ["-m", "pip", "install", "--disable-pip-version-check", "--no-user"]
    # pip ignores an empty variable, but reads a space as an empty list.
    run(python, *pip, *arguments, environment=os.environ | {"PIP_CONSTRAINT": " "})


def install_node_tools() -> Path:
    modules = CHECKS / "node_modules"
    stamp = stamp_for("node", CHECKS / "package-lock.json")
    if not stamp.exists() or not modules.is_dir():
        say("Installing Biome, TypeScript and buf")
        run(npm(), "ci", folder=CHECKS)
        renew(stamp)
    return modules


def project() -> dict[str, Any]:
    import tomllib  # Not at the top, so that an old Python gets as far as being told so.

    return tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))


def stamp_for(name: str, *inputs: Path) -> Path:
    """A file whose existence says that step `name` was done with exactly these inputs."""
    digest = hashlib.sha256(b"".join([bytes(ROOT), *(path.read_bytes() for path in inputs)]))
    return VENV / "stamps" / f"{name}.{digest.hexdigest()[:16]}"


def renew(stamp: Path) -> None:
    for earlier in stamp.parent.glob(f"{stamp.stem}.*"):
        earlier.unlink()
    stamp.touch()


def npm() -> str:
    return find("npm") or sys.exit("This command needs Node.js and npm, which were not found.")


# Programs that the tests drive. The tests learn where they are from the environment.


def provide_chromium(preferred: str = "chromium") -> None:
    if os.environ.get("WIREBOOK_CHROMIUM"):
        return
    if path := find(preferred) or apt_install(preferred) or find(*CHROMIUM):
        os.environ["WIREBOOK_CHROMIUM"] = path
    else:
        say("Installing Playwright's Chromium")
        run(PYTHON, "-m", "playwright", "install", "chromium")


def provide_heavy_programs() -> None:
    """The Node.js on PATH may be any version, so the oldest and newest get folders of their own."""
    finders: dict[str, Callable[[], str | None]] = {
        "WIREBOOK_FIREFOX": lambda: find(*FIREFOX) or apt_install("firefox-esr"),
        "WIREBOOK_GECKODRIVER": lambda: find("geckodriver") or conda_install("geckodriver"),
        "WIREBOOK_NGINX": lambda: find("nginx") or conda_install("nginx"),
        "WIREBOOK_OLDEST_NODE": lambda: conda_install("node", package="nodejs=18"),
        "WIREBOOK_NEWEST_NODE": lambda: conda_install("node", package="nodejs"),
        "WIREBOOK_ACTIONLINT": lambda: find("actionlint") or conda_install("actionlint"),
        "WIREBOOK_GRPCURL": lambda: find("grpcurl") or conda_install("grpcurl"),
        "WIREBOOK_GO": lambda: find("go") or conda_install("go"),
        "WIREBOOK_BUF": lambda: find(str(install_node_tools() / ".bin" / "buf")),
    }
    if sys.platform == "linux":
        finders["WIREBOOK_XVFB"] = lambda: find("Xvfb") or apt_install("Xvfb")
    paths = {variable: os.environ.get(variable) or finder() for variable, finder in finders.items()}
    if missing := [variable for variable, path in paths.items() if not path]:
        sys.exit(
            "`test --all` needs programs that it could not find or install. Give their paths in "
            f"{', '.join(missing)}, or see docs/development.md."
        )
    os.environ.update({variable: str(path) for variable, path in paths.items()})


def apt_install(program: str) -> str | None:
    """Only as root on Debian. Ubuntu's packages of these names merely point at snaps."""
    if sys.platform != "linux" or os.geteuid() != 0 or not find("apt-get"):
        return None
    if platform.freedesktop_os_release()["ID"] != "debian":
        return None
    say(f"Installing {program} with apt")
    os.environ["DEBIAN_FRONTEND"] = "noninteractive"
    run("apt-get", "update", "-qq")
    run("apt-get", "install", "-qq", "--yes", "--no-install-recommends", program.lower())
    return find(program)


def conda_install(program: str, package: str = "") -> str | None:
    """From conda-forge into .venv, if the machine has a client for it."""
    package = package or program
    prefix = VENV / package.replace("=", "-")
    path = str(prefix / "bin" / program)
    if not find(path) and (conda := find("micromamba", "mamba", "conda")):
        say(f"Installing {package} from conda-forge")
        channel = ["--override-channels", "--channel", "conda-forge"]
        run(conda, "create", "--yes", "--quiet", "--prefix", prefix, *channel, package)
    return find(path)


# Processes


def find(*programs: str) -> str | None:
    return next(filter(None, map(shutil.which, programs)), None)


def run(
    *command: str | Path, folder: Path = ROOT, environment: dict[str, str] | None = None
) -> None:
    if status := subprocess.run(command, cwd=folder, env=environment).returncode:
        sys.exit(status)


def say(step: str) -> None:
    print(f"==> {step}", file=sys.stderr, flush=True)


def main(arguments: list[str]) -> None:
    commands = {each.__name__: each for each in (build, serve, test, lint, bench, fuzz, lock)}
    first = arguments[0] if arguments else "-"
    if first in ("-h", "--help"):
        print(__doc__)
    elif first in commands:
        commands[first](arguments[1:])
    elif first.startswith("-"):
        build(arguments)
    else:
        print(f"There is no command {first!r}.\n\n{__doc__}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"Wirebook needs Python 3.11 or newer. This is {platform.python_version()}.")
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
