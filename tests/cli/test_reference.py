"""docs/commands.md is generated. To rewrite it: python -m tests.cli.test_reference"""

import re
from pathlib import Path

import typer.main

from lelantus.cli.app import app

ROOT = Path(__file__).parents[2]
INTRODUCTION = """# Commands

`lelantus` alone opens the start window. In a clone, `python3 run.py COMMAND` stands for `lelantus COMMAND`.
Results go to standard output, and progress and messages to standard error. A mistake gives one line with its
cause, and a non-zero exit.
"""


def commands(group, prefix="lelantus"):
    for name, command in sorted(group.commands.items()):
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}", command


def reference():
    parts = [INTRODUCTION]
    for name, command in commands(typer.main.get_command(app)):
        parts.append(f"## {name}\n\n{command.help}\n")
        rows = []
        for parameter in command.params:
            is_option = parameter.param_type_name == "option"
            spelling = parameter.opts[0] if is_option else parameter.name.upper()
            default = getattr(parameter.default, "value", parameter.default)
            shown = (
                "required" if parameter.required else "" if default is None or default is False else default
            )
            assert parameter.help, f"{name} {spelling} has no help"
            rows.append(f"| `{spelling}` | {parameter.help} | {shown} |")
        parts.append("\n".join(["| | | Default |", "|---|---|---|", *rows, ""]))
    return "\n".join(parts)


def test_the_command_reference_is_current():
    assert (ROOT / "docs" / "commands.md").read_text(encoding="utf-8") == reference(), __doc__


def test_every_link_in_the_docs_leads_somewhere_and_every_page_is_linked():
    pages, reached = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")], set()
    for page in pages:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
            reached.add((page.parent / target).resolve())
    assert set(pages[1:]) <= reached


if __name__ == "__main__":
    (ROOT / "docs" / "commands.md").write_text(reference(), encoding="utf-8")
