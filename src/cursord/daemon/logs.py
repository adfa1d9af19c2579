"""Where log lines go, and how they look."""

import logging
import logging.handlers
import traceback
from collections.abc import Mapping

import structlog
from structlog.typing import EventDict, Processor

ROTATE_BYTES = 5 << 20
ROTATED_FILES = 2
PRIORITIES = {"debug": 7, "info": 6, "warning": 4, "error": 3, "critical": 2}  # syslog's, which journald reads.


def configure(level: str, environ: Mapping[str, str], file: str | None) -> None:
    """One logfmt line for each event, to a rotated file or else to stderr."""
    handler: logging.Handler = logging.StreamHandler()
    if file:
        handler = logging.handlers.RotatingFileHandler(file, "a", ROTATE_BYTES, ROTATED_FILES, "utf-8")
    logger = logging.getLogger("cursord")
    logger.addHandler(handler)
    logger.setLevel(logging.DEBUG)
    logger.propagate = False
    render: list[Processor] = [
        structlog.processors.TimeStamper(fmt="iso", key="at"),
        structlog.processors.LogfmtRenderer(key_order=["at", "level", "event"]),
    ]
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.ExceptionRenderer(lambda info: _where(info[1])),
            *([_for_journald] if "JOURNAL_STREAM" in environ and not file else render),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: logger,
        cache_logger_on_first_use=True,
    )


def _for_journald(logger: object, method: str, event: EventDict) -> str:
    """journald keeps the time itself, and takes the level as a prefix."""
    priority = PRIORITIES[event.pop("level")]
    return f"<{priority}>{structlog.processors.LogfmtRenderer(key_order=['event'])(logger, method, event)}"


def _where(error: BaseException | None) -> str:
    """Give only types and source lines, since an exception's message can quote a prompt or a token."""
    if error is None:
        return ""
    if isinstance(error, BaseExceptionGroup):
        return "; ".join(map(_where, error.exceptions))
    frames = reversed(traceback.extract_tb(error.__traceback__))
    places = " < ".join(f"{'/'.join(frame.filename.split('/')[-2:])}:{frame.lineno}" for frame in frames)
    return f"{type(error).__name__} at {places}"
