"""Lines of text, to standard output and standard error."""

import os
import re
import sys

import typer

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """The text with control characters spelled out, so that an id can't steer the terminal."""
    return _CONTROL.sub(lambda found: ascii(found.group())[1:-1], text)


def say(line: str = "") -> None:
    """One line of the result."""
    print_result(printable(line))


def note(message: str) -> None:
    """One line beside the result."""
    print(printable(message), file=sys.stderr, flush=True)


def print_result(text: str) -> None:
    try:
        print(text, flush=True)
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. End as a program does that SIGPIPE ends, and not with 1.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise typer.Exit(141) from None
