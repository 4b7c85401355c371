"""The packages that only some jobs need."""

import importlib
from typing import Any


def require(module: str, package: str, job: str) -> Any:
    """Import a module of that pip package. If it is missing, the error says that the job needs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(f'{job} needs {package}. Run "pip install {package}".') from error
