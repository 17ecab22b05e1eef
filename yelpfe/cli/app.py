"""What all commands share: groups of options, `--json`, errors and the exit status."""

import inspect
import json
import sys
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple, NoReturn, TypeAlias

import typer

from yelpfe.cli.printing import printable
from yelpfe.errors import UsageError, YelpfeError
from yelpfe.version import __version__

Options: TypeAlias = dict[str, Any]
Group: TypeAlias = Callable[..., None]

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


class Outcome(NamedTuple):
    document: Options  # for --json
    show: Callable[[], None]  # for people


def _show_version(is_asked: bool) -> None:
    if is_asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Turn the Yelp Open Dataset into machine-learning features and models. Start with: yelpfe demo"""


def _output(as_json: Annotated[bool, typer.Option("--json", help="Print one JSON document.")] = False) -> None: ...


def command(**groups: Group) -> Callable[[Callable[..., Outcome]], None]:
    """Register a command. A group's parameters become options, and reach the command as one dict of that name."""

    def register(function: Callable[..., Outcome]) -> None:
        own = {name: p for name, p in inspect.signature(function).parameters.items() if name not in groups}
        members = {name: inspect.signature(group).parameters for name, group in groups.items()}

        def invoke(as_json: bool, **values: Any) -> None:
            grouped = {name: {key: values[key] for key in keys} for name, keys in members.items()}
            _report(lambda: function(**{name: values[name] for name in own}, **grouped), as_json)

        every = own | {key: p for keys in members.values() for key, p in keys.items()}
        parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (every | inspect.signature(_output).parameters).values()]
        invoke.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        invoke.__annotations__ = {p.name: p.annotation for p in parameters}
        app.command(function.__name__, help=inspect.getdoc(function))(invoke)

    return register


def _report(work: Callable[[], Outcome], as_json: bool) -> None:
    try:
        outcome = work()
    except YelpfeError as error:
        _fail(str(error), 2 if isinstance(error, UsageError) else 1, as_json)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename else str(error), 1, as_json)
    except KeyboardInterrupt:
        _fail("Stopped. Nothing stored was harmed: run the same command again to resume.", 130, as_json)
    except Exception as error:
        if not type(error).__module__.startswith("botocore"):
            raise
        _fail(f"S3: {error}. Check the endpoint and the keys (see docs/cluster.md).", 1, as_json)
    if as_json:
        print(json.dumps(outcome.document, indent=2, default=str))
    else:
        outcome.show()


def _fail(message: str, status: int, as_json: bool) -> NoReturn:
    print(f"Error: {printable(message)}", file=sys.stderr)
    if as_json:
        print(json.dumps({"error": message}))
    raise typer.Exit(status)
