"""Turning the JVM's failures into errors that name the cause."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_DEEPEST_CAUSE = 20


@contextmanager
def explaining(explain: Callable[[Exception], Exception | None] | None) -> Iterator[None]:
    """For a reader's own actions, what `Batch.explain` is for the runner's."""
    try:
        yield
    except Exception as error:
        if explain and (cause := explain(error)):
            raise cause from error
        raise


def java_causes(error: Exception) -> list[Any]:
    """The Java exception behind a py4j or PySpark error, then each of its causes."""
    throwable = getattr(error, "java_exception", None) or getattr(error, "_origin", None)
    causes: list[Any] = []
    while throwable is not None and len(causes) < _DEEPEST_CAUSE:
        causes.append(throwable)
        throwable = throwable.getCause()
    return causes


def is_a(throwable: Any, class_name: str) -> bool:
    """Goes by name, since a driver's classes may not be visible to py4j's class loader."""
    kind = throwable.getClass()
    while kind is not None and kind.getName() != class_name:
        kind = kind.getSuperclass()
    return kind is not None
