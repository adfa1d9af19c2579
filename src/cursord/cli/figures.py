"""Counts and times, as a person reads them."""

import time

MINUTE = 60
HOUR = 3600
DAY = 86_400


def count(tokens: float) -> str:
    """Three significant digits: 950, 12.3k, 1m."""
    rounded = float(f"{tokens:.3g}")
    size, unit = next((scale for scale in ((1e9, "bn"), (1e6, "m"), (1e3, "k")) if rounded >= scale[0]), (1, ""))
    return f"{rounded / size:g}{unit}"


def local_time(at: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(at))


def moment(at: float) -> str:
    """Local time, and how far off it is."""
    ahead = at - time.time()
    size, unit = next(
        scale for scale in ((DAY, "d"), (HOUR, "h"), (MINUTE, "min"), (0, "s")) if abs(ahead) >= 2 * scale[0]
    )
    span = f"{abs(ahead) / (size or 1):.0f} {unit}"
    return f"{local_time(at)} ({f'in {span}' if ahead > 0 else f'{span} ago'})"
