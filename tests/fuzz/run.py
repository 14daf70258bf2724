"""Run one target under atheris, keeping the shortest input for each place that fails.

python -m fuzz.run TARGET [SECONDS] [--folder FOLDER]
"""

import argparse
import hashlib
import importlib
import multiprocessing
import pkgutil
import resource
import signal
import sys
import traceback
import warnings
from pathlib import Path
from random import Random

import atheris

MEMORY_BYTES = 2 * 2**30
SECONDS_PER_INPUT = 10


class TooSlow(BaseException):
    """Not an Exception, so that the code under test cannot catch it."""


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("target", choices=["wire", "tfrecord", "bundle", "snappy"])
    parser.add_argument("seconds", type=int, nargs="?", default=600)
    parser.add_argument("--folder", type=Path, default=Path(".fuzz"))
    options = parser.parse_args()
    corpus, findings = (options.folder / options.target / name for name in ("corpus", "findings"))
    for folder in (corpus, findings):
        folder.mkdir(parents=True, exist_ok=True)
    # libFuzzer never returns, so it gets a process of its own.
    process = multiprocessing.Process(
        target=fuzz, args=(options.target, options.seconds, corpus, findings)
    )
    process.start()
    process.join()
    reports = sorted(findings.glob("*.txt"))
    print(f"Findings: {len(reports)}", *reports, sep="\n")
    sys.exit(1 if reports or process.exitcode else 0)


def fuzz(name, seconds, corpus, findings):
    instrument_engine()
    from fuzz.inputs import MAX_BYTES, Input, mutated
    from fuzz.targets import TARGETS

    def check(data):
        signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS_PER_INPUT)
        try:
            TARGETS[name].check(*Input.read(data))
        except (Exception, TooSlow) as failure:
            record(findings, data, failure)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    def mutate(data, max_size, seed):
        random = Random(seed)
        if name == "snappy" or random.random() < 0.25:
            return atheris.Mutate(data, max_size)
        body = mutated(data[2:], random, lambda piece: atheris.Mutate(piece, len(piece) + 16))
        return (data[:2] + body)[:max_size]

    for number, seed in enumerate(TARGETS[name].seeds()):
        (corpus / f"seed-{number}").write_bytes(bytes(seed))
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    warnings.simplefilter("error", RuntimeWarning)
    signal.signal(signal.SIGVTALRM, give_up)
    for earlier in sorted(findings.glob("*.input")):
        data = earlier.read_bytes()
        earlier.unlink()
        earlier.with_suffix(".txt").unlink(missing_ok=True)
        check(data)
    flags = [f"-max_total_time={seconds}", f"-max_len={MAX_BYTES}", "-print_final_stats=1"]
    flags += [f"-timeout={6 * SECONDS_PER_INPUT}", f"-artifact_prefix={findings}/"]
    atheris.Setup([sys.argv[0], *flags, str(corpus)], check, custom_mutator=mutate)
    atheris.Fuzz()


def instrument_engine():
    """Import all of it now, since much of it is otherwise imported on first use."""
    with atheris.instrument_imports(include=["wirebook_explorer"]):
        engine = importlib.import_module("wirebook_explorer")
        for module in pkgutil.walk_packages(engine.__path__, "wirebook_explorer."):
            if not module.name.startswith("wirebook_explorer.browser.worker"):
                importlib.import_module(module.name)


def give_up(*_):
    raise TooSlow(f"One input took more than {SECONDS_PER_INPUT} seconds.")


def record(findings, data, failure):
    frame = traceback.extract_tb(failure.__traceback__)[-1]
    place = hashlib.sha256(f"{frame.filename} {frame.line}".encode()).hexdigest()[:6]
    path = findings / f"{type(failure).__name__}-{frame.name.strip('<>')}-{place}.input"
    if not path.exists() or len(data) < path.stat().st_size:
        path.write_bytes(data)
        path.with_suffix(".txt").write_text("".join(traceback.format_exception(failure)), "utf-8")


if __name__ == "__main__":
    main()
