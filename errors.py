"""What front ends show without a traceback."""


class InputError(ValueError):
    """Something that the user can mend. The message names the cause and what to do."""


class UnsuitableModelError(InputError):
    """The model cannot do what was asked of it, whatever the text. The message says why."""


class NoEffectWarning(UserWarning):
    """An option was accepted, but it changes nothing and is not recorded."""
