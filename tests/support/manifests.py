"""Checks that a manifest asks of the `greenroom` command only what it offers."""

import os
from unittest import mock

from typer.main import get_command

from greenroom._cli import app
from greenroom._runtime.settings import Settings, load_settings


def parsed(command_line):
    """The command's name and options, such as ("embed serve", {"port": 8100, ...}).

    The real parser reads the line and raises on a wrong one. Nothing is run.
    """
    program, *words = command_line
    assert program == "greenroom", command_line
    command, names = get_command(app), []
    while hasattr(command, "commands"):
        assert words, f"{command_line} names no command"
        names.append(words.pop(0))
        assert names[-1] in command.commands, f"There is no `greenroom {' '.join(names)}`."
        command = command.commands[names[-1]]
    with command.make_context(names[-1], words) as context:
        return " ".join(names), context.params


def settings_of(environment):
    """The settings of a process with this environment.

    Settings ignore a variable that they do not know, so here a misspelt one is an error.
    """
    known = {f"GREENROOM_{field.upper()}" for field in Settings.model_fields}
    unknown = {name for name in environment if name.startswith("GREENROOM_")} - known
    assert not unknown, f"No setting reads {', '.join(sorted(unknown))}."
    with mock.patch.dict(os.environ, environment, clear=True):
        return load_settings()


def option(command, name):
    return command[command.index(name) + 1]
