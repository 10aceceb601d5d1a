"""`make gpu-check`: everything that needs a real GPU, in one run (docs/cli.md)."""
