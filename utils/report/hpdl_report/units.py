"""Numbers as people read them."""


def scaled(value: float, step: int, units: list[str]) -> str:
    while value >= 999.5 and len(units) > 1:
        value, units = value / step, units[1:]
    return f"{value:.3g} {units[0]}" if value < 999.5 else f"{value:.0f} {units[0]}"


def size(count: float) -> str:
    return scaled(count, 1000, ["B", "kB", "MB", "GB", "TB"])


def seconds(time: float) -> str:
    return scaled(round(time * 1e6), 1000, ["us", "ms", "s"]) if time >= 5e-7 else "0"


def percent(share: float) -> str:
    return f"{share:.0%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
