"""Record what a Python agent does, so that Inquest can check, seal and replay it."""

from ._context import AgentInput, InquestError
from ._fingerprint import fingerprint
from ._log import log_interaction, verify_reproducibility
from ._record import record
from ._source import source
from ._steps import event, handoff, now, random, span, uuid
from ._tool import retrieval, tool

__all__ = [
    "AgentInput",
    "InquestError",
    "event",
    "fingerprint",
    "handoff",
    "log_interaction",
    "now",
    "random",
    "record",
    "retrieval",
    "source",
    "span",
    "tool",
    "uuid",
    "verify_reproducibility",
]
