"""The array type that annotations use; shapes and units are in names and comments."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
