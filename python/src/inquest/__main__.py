"""What `agents.python()` starts."""

import sys

from ._host import Host

if sys.stdin.isatty():
    sys.exit("This is for Inquest to start. Name your agent in a suite, as in: python: { function: agent.py:reply }")
Host().serve()
