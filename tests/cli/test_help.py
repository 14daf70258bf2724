"""`--help` lists every command whole, and its examples use options that exist."""

import re
import shlex
from itertools import takewhile

import click
import pytest

from support.command_line import run
from wirebook.cli import main

CONTEXT = click.Context(main)
COMMANDS = {name: main.get_command(CONTEXT, name) for name in main.list_commands(CONTEXT)}


def test_each_command_is_listed_once_with_a_whole_summary_on_one_line():
    listed = re.findall(r"(?m)^  ([a-z]+)  +([A-Z].*\.)$", run("--help").stdout)
    assert listed == [(name, each.help.splitlines()[0]) for name, each in COMMANDS.items()]


def test_a_commands_own_options_come_before_those_of_its_input():
    own, shared = run("decode", "--help").stdout.split("\nInput:\n")
    names = re.compile(r"(?m)^  (?:-\w, )?(--[\w-]+|PATH)")
    assert names.findall(own) == ["--to", "--resolve", "--help"]
    assert names.findall(shared) == [
        *("PATH", "--schemas", "--include", "--allow-missing", "--as", "--item", "--layers")
    ]


@pytest.mark.parametrize("name", COMMANDS)
def test_its_examples_parse(name):
    examples = re.findall(r"(?m)(?<!')wirebook (\w+)(.*)", COMMANDS[name].epilog)
    assert name in dict(examples)
    for used, arguments in examples:
        parser = COMMANDS[used].make_parser(click.Context(COMMANDS[used]))
        words = takewhile(lambda word: word not in ("|", ">"), shlex.split(arguments))
        _, left_over, _ = parser.parse_args(list(words))
        assert left_over == []
