"""The one exception that front ends show without a traceback."""


class InputError(ValueError):
    """Something that the user can mend. The message names the cause and what to do."""
