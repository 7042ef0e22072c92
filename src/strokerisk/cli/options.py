"""The options as flags: how each is spelled, and which a command takes."""

import shlex
from collections import Counter
from collections.abc import Callable, Mapping

import click

from strokerisk.errors import InputError, Option
from strokerisk.options import DEFINITIONS, accepted
from strokerisk.parsing import SWITCH
from strokerisk.plan import as_plan_key

Command = Callable[..., None]


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def as_flag(option: Option) -> str:
    """The command line's spelling of an option in a message, ready to paste into a shell."""
    if option.name not in DEFINITIONS and "." in option.name:
        return f"{as_plan_key(option)} in the plan"
    name, value = flag(option.name), option.value
    if value is None or value is True:
        return name
    if value is ...:
        return f"{name} {DEFINITIONS[option.name].placeholder}"
    if isinstance(value, Mapping):
        value = list(value.items())
    items = value if isinstance(value, list | tuple) else [value]
    words = ["=".join(item) if isinstance(item, tuple) else str(item) for item in items]
    if option.name not in DEFINITIONS or not DEFINITIONS[option.name].kind.repeats:
        words = [",".join(words)]
    return " ".join(f"{name} {shlex.quote(word)}" for word in words)


class SingleOptionsCommand(click.Command):
    """A command that refuses an option given twice, where the usual way is to keep the last."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for parameter, count in Counter(given).items():
            if count > 1 and not parameter.multiple:
                raise InputError(
                    f"{parameter.opts[0]} is given {count} times. Give it once; where it takes a "
                    "list, put commas between the values."
                )
        return super().parse_args(ctx, args)


def with_options(command: Command) -> Command:
    """Give a command's `**options` a flag each. A value stays text, so that the library parses it.
    What was not given is None."""
    for name, definition in reversed(accepted(command.__name__).items()):
        if definition.kind.in_a_shell:
            command = click.option(
                flag(name),
                is_flag=definition.kind is SWITCH,
                multiple=definition.kind.repeats,
                default=None,
                callback=lambda context, option, value: None if value == () else value,
                metavar=definition.placeholder or None,
                help=definition.purpose,
            )(command)
    return command
