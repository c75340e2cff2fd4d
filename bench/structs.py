"""The Python package's declarations of weft's structs, for code that calls the libraries itself.

They are loaded by their path, because importing the package would need its own library.
"""

import importlib.machinery
import types
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent / "python/weftstitch/_structs.py"

structs = types.ModuleType("structs")
importlib.machinery.SourceFileLoader("structs", str(SOURCE)).exec_module(structs)
