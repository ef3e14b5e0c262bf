"""Reads the fallible functions of the `os` seam from its headers, and prints their wrappers.

Usage: python3 -m tests.faults.seam source|options
"""

import re
import sys
from pathlib import Path
from typing import NamedTuple

_ROOT = Path(__file__).resolve().parents[2]
_HEADERS = sorted(_ROOT.glob("common/os/*.h"))

_WRAPPER = """
sb_error __real_{name}({parameters});
sb_error __wrap_{name}({parameters})
{{
    sb_error fault = inject_fault({number}, "{name}", {on_a_stream});
    return fault ? ({partial_effect}fault) : __real_{name}({arguments});
}}"""

# A write that fails may have done part of its work, and that leaves a torn record.
_PARTIAL_EFFECTS = {
    "os_write_at": "sb_ignore(__real_os_write_at(file, offset, (sb_bytes){bytes.data, bytes.size / 2})), ",
    "os_copy_content": "sb_ignore(__real_os_copy_content(from, to, size / 2)), ",
}


class Function(NamedTuple):
    name: str
    parameters: str
    header: str

    @property
    def on_a_stream(self) -> bool:
        return self.header == "stream.h"


def functions() -> list[Function]:
    found = []
    for header in _HEADERS:
        text = re.sub(r"//.*", "", header.read_text())
        declared = re.findall(r"^SB_RESULT\s+(os_\w+)\(([^()]*)\)[^;{]*;", text, re.MULTILINE)
        if len(declared) != len(re.findall(r"\b(?:SB_RESULT\b|sb_error\s+\w)", text)):
            raise ValueError(f"{header} has a fallible function that is declared in an unknown way")
        found += [Function(name, " ".join(parameters.split()), header.name) for name, parameters in declared]
    return found


def _wrapper(number: int, function: Function) -> str:
    names = [re.findall(r"\w+", parameter)[-1] for parameter in function.parameters.split(",")]
    return _WRAPPER.format(
        number=number,
        name=function.name,
        parameters=function.parameters,
        arguments="" if names == ["void"] else ", ".join(names),
        on_a_stream=str(function.on_a_stream).lower(),
        partial_effect=_PARTIAL_EFFECTS.get(function.name, ""),
    )


def _source() -> list[str]:
    includes = [*(header.relative_to(_ROOT) for header in _HEADERS), "tests/faults/inject.h"]
    wrappers = [_wrapper(number, function) for number, function in enumerate(functions())]
    return [*(f'#include "{path}"' for path in includes), *wrappers]


def _options() -> list[str]:
    return [f"-Wl,--wrap={function.name}" for function in functions()]


if __name__ == "__main__":
    print(*{"source": _source, "options": _options}[sys.argv[1]](), sep="\n")
