"""Usage: manual.py PREFIX DIRECTORY

Writes the manual pages of the installation at PREFIX. Their commands and options come from its --help, the
policy's keys from its JSON Schema, and the rest from the templates beside this file.
"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

TEMPLATES = Path(__file__).resolve().parent


def escaped(text: str) -> str:
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-").replace("~", "\\(ti").replace("`", "")


def entry(term: str, description: str) -> str:
    styled = re.sub(r"\b[A-Z]+\b", r"\\fI\g<0>\\fB", escaped(term))
    return f".TP\n\\fB{styled}\\fR\n{escaped(description)}\n"


def read_help(*command: str | Path) -> tuple[dict[str, str], dict[str, str]]:
    """The subcommands and the options, each with its description."""
    text = subprocess.check_output([*command, "--help"], text=True)
    rows = re.findall(r"^  (\S.*?)  +(.*)$", text, re.MULTILINE)
    options = {term: words for term, words in rows if term.startswith("-")}
    return {term: words for term, words in rows if term not in options}, options


def describe_program(*command: str | Path) -> dict[str, str]:
    subcommands, common = read_help(*command)
    described = ""
    for term, summary in subcommands.items():
        described += entry(term, summary)
        nested, options = read_help(*command, term.split()[0])
        own = "".join(entry(*option) for option in options.items() if option[0] not in common)
        if own and not nested:
            described += f".RS\n{own}.RE\n"
    return {"COMMANDS": described, "OPTIONS": "".join(entry(*option) for option in common.items())}


def describe_keys(schema: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for name, key in schema["properties"].items():
        if "properties" in key:
            yield from describe_keys(key, f"{prefix}{name}.")
        else:
            default = f" The default is {json.dumps(key['default'])}." if "default" in key else ""
            yield entry(prefix + name, key.get("description", "") + default)


def main(prefix: Path, directory: Path) -> None:
    ysb = prefix / "bin/ysb"
    version = json.loads((prefix / "libexec/ycode-sandbox/manifest.json").read_text())["version"]
    schema = json.loads((prefix / "share/ycode-sandbox/policy.schema.json").read_text())
    pages = {
        "ysb.1": describe_program(ysb),
        "ysb-maintain.1": describe_program(ysb, "maintain"),
        "ysb-policy.5": {"KEYS": "".join(describe_keys(schema))},
    }
    for name, parts in pages.items():
        text = (TEMPLATES / f"{name}.in").read_text()
        for key, part in (parts | {"VERSION": version}).items():
            text = text.replace(f"@{key}@", part.rstrip("\n"))
        page = directory / f"man{name[-1]}" / name
        page.parent.mkdir(parents=True, exist_ok=True)
        page.write_text(text)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
