"""The release. pyproject.toml and CMakeLists.txt give the same number."""

__version__ = "0.1.0"
