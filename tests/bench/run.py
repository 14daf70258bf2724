"""`python3 build.py bench`."""

import os
import platform
import sys
import traceback
from fnmatch import fnmatch

import click

from bench import comparing, decoding, partitions, questions, savings, scale, serving, shapes, speed
from bench.figures import describe, summarise
from bench.rig import Rig

GROUPS = {
    module.__name__.removeprefix("bench."): module.ROWS
    for module in (
        speed,
        decoding,
        shapes,
        questions,
        comparing,
        partitions,
        savings,
        serving,
        scale,
    )
}
ROWS = {name: row for rows in GROUPS.values() for name, row in rows.items()}
GROUPS["all"] = ROWS

_SPEED_RUNS, _SCALE_RUNS = 5, 1
_PROFILE_LINES = 30


@click.command(
    epilog="\n\n".join(f"{name}: {' '.join(rows)}" for name, rows in GROUPS.items() if rows != ROWS)
)
@click.argument("patterns", metavar="[ROW]...", nargs=-1)
@click.option(
    "--runs",
    type=click.IntRange(1),
    help=f"Default: {_SCALE_RUNS} for scale, and {_SPEED_RUNS} for the rest.",
)
@click.option("--alone", is_flag=True, help="Leave out the other tools.")
@click.option("--profile", is_flag=True, help="Run once, alone, and print where the time goes.")
def main(patterns, runs, alone, profile):
    """Time Wirebook beside other tools, and print medians, ratios and verdicts.

    ROW is a name, a pattern such as 'huge-*', or a group: speed (the default), all, or one below.
    The exit status is 1 if a row could not do its work. A missed target does not change it.
    """
    names = dict.fromkeys(name for one in patterns or ["speed"] for name in _matching(one))
    failed, missed = [], []
    # Or every command that is timed would compile its own source first.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with Rig(not (alone or profile), _PROFILE_LINES * profile) as rig:
        print(
            f"{os.cpu_count()} cores, {platform.system()} {platform.machine()}, "
            f"Python {platform.python_version()}, Chromium {rig.browser.version}"
        )
        for name in names:
            usual = _SCALE_RUNS if name in scale.ROWS else _SPEED_RUNS
            try:
                verdicts = _measure(rig, name, 1 if profile else runs or usual)
            except speed.MissingInputError as error:
                print(f"  Skipped: {error}")
            except Exception:
                # Playwright appends a listing of the whole page.
                print(traceback.format_exc().partition("Aria snapshot:")[0], file=sys.stderr)
                failed.append(name)
            else:
                missed += [name] * ("MISSED" in verdicts)
    for title, rows in (("Missed a target", missed), ("Failed", failed)):
        if rows:
            print(f"\n{title}: {' '.join(rows)}")
    sys.exit(bool(failed))


def _matching(pattern):
    if names := GROUPS.get(pattern) or [name for name in ROWS if fnmatch(name, pattern)]:
        return names
    raise click.BadParameter(f"{pattern!r} is none of: {', '.join([*GROUPS, *ROWS])}.")


def _measure(rig, name, runs):
    print(f"\n{name} ({runs} run{'s' * (runs > 1)}, load {os.getloadavg()[0]:.1f})", flush=True)
    summaries = list(summarise([list(ROWS[name](rig)) for _ in range(runs)]))
    for figure, values in summaries:
        print(f"  {describe(figure, values)}", flush=True)
    return [figure.verdict for figure, _ in summaries]


if __name__ == "__main__":
    main(prog_name="python3 build.py bench")
