"""Text in, numbers and figures out. Start with `analyze`."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from heedful.core.analysis import analyze

__all__ = ["analyze"]


def __getattr__(name: str) -> Any:
    # Importing torch takes seconds, which `--help` and the first paint must not wait for.
    if name == "analyze":
        from heedful.core.analysis import analyze

        return analyze
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
