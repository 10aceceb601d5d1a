"""A PTX simulator that stands in for the CUDA driver (docs/simulator.md)."""

from gpusim.library import DEVICES, LIBRARY, Fault, Launch, Session, install, session

__all__ = ["DEVICES", "LIBRARY", "Fault", "Launch", "Session", "install", "session"]
