"""Rewrite the tables of commands, options and Python names in docs/commands.md from the code."""

import inspect
import re
from collections.abc import Iterable
from pathlib import Path

import strokerisk
from strokerisk.cli.main import app
from strokerisk.cli.options import flag
from strokerisk.options import LAYERS
from strokerisk.parsing import definitions

PAGE = Path(__file__).parents[1] / "docs/commands.md"


def summary(documented: object) -> str:
    return " ".join((inspect.getdoc(documented) or "").split("\n\n")[0].split())


def table(header: tuple[str, str], rows: Iterable[tuple[str, str]]) -> str:
    return "".join(f"| {name} | {text} |\n" for name, text in [header, ("---", "---"), *rows])


def commands() -> str:
    rows = [(f"`{name}`", summary(command.callback)) for name, command in app.commands.items()]
    return table(("command", "does"), rows)


def options() -> str:
    tables = []
    for settings in LAYERS.values():
        rows = [
            (f"`{flag(name)} {definition.placeholder}".strip() + "`", definition.purpose)
            for name, definition in definitions(settings).items()
            if definition.kind.in_a_shell
        ]
        tables.append(table((summary(settings).rstrip("."), ""), rows))
    return "\n".join(tables)


def python() -> str:
    rows = [(f"`{name}`", summary(getattr(strokerisk, name))) for name in strokerisk.__all__]
    return table(("name", ""), rows)


def updated(page: str) -> str:
    """The page with each part between `<!-- NAME -->` and `<!-- end -->` made anew."""
    parts = {part.__name__: part for part in (commands, options, python)}
    return re.sub(
        r"(<!-- (\w+) -->\n).*?(<!-- end -->)",
        lambda found: found[1] + parts[found[2]]() + found[3],
        page,
        flags=re.DOTALL,
    )


if __name__ == "__main__":
    PAGE.write_text(updated(PAGE.read_text("utf-8")), "utf-8")
