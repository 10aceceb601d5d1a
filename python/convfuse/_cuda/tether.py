"""`python tether.py PARENT COMMAND...` becomes that command, which Linux kills when the thread that started it ends."""

import ctypes
import os
import signal
import sys

_SET_PARENT_DEATH_SIGNAL = 1

if __name__ == "__main__":
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, ctypes.c_ulong(signal.SIGKILL))
    if os.getppid() != int(sys.argv[1]):  # it has ended already
        sys.exit(1)
    os.execv(sys.argv[2], sys.argv[2:])
