"""KernelIndex records: writing them from a benchmark's raw results, and reading anyone's (docs/records.md)."""
