"""A large batch is first read on the guess that it is ordinary. If it turns out not to be, it is read again."""

_SURPRISE = "This is no failure: the batch will be read again, with more care."
# SQL that ends a hasty attempt from inside a task.
SURPRISE = f"raise_error('{_SURPRISE}')"


class SurpriseError(Exception):
    """Ends a hasty attempt."""


def is_surprise(error: BaseException) -> bool:
    own = isinstance(error, SurpriseError) or _SURPRISE in str(error)
    return own or (error.__cause__ is not None and is_surprise(error.__cause__))
