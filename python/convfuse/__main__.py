"""`python -m convfuse`."""

import sys

from convfuse._cli import main

sys.exit(main())
