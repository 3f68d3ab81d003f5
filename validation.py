"""Checks on the arguments of public functions, which a command's parser makes for the command."""

from numbers import Integral

from heedful.errors import InputError


def check_count(name: str, value: object, least: int = 1) -> None:
    """None passes: it stands for no limit, or for the default."""
    if value is not None and (isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least):
        raise InputError(f"`{name}` must be a whole number of at least {least}, not {value!r}.")
