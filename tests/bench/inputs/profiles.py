"""A pprof profile, encoded by the official library."""

import random
from pathlib import Path

import wirebook.schema
from wirebook_explorer.schema.official import message_class

PPROF = Path(__file__).parents[2] / "fixtures" / "pprof"
_DEPTH, _FUNCTIONS, _LOCATIONS = 20, 5000, 20_000


def write_profile(path, references):
    """Its samples' stacks hold this many references to locations, which refer to functions."""
    profile, chance = message_class(wirebook.schema.load(PPROF), "prof.Profile")(), random.Random(0)
    profile.string_table.extend(["", *(f"package.function{n}" for n in range(_FUNCTIONS))])
    for number in range(1, _FUNCTIONS + 1):
        profile.function.add(id=number, name=number, system_name=number)
    for number in range(1, _LOCATIONS + 1):
        location = profile.location.add(id=number, address=0x400000 + 16 * number)
        location.line.add(function_id=chance.randint(1, _FUNCTIONS), line=number % 900)
    for _ in range(references // _DEPTH):
        profile.sample.add(location_id=chance.sample(range(1, _LOCATIONS + 1), _DEPTH), value=[1])
    path.write_bytes(profile.SerializeToString())
