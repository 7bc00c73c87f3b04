"""Wording that messages share."""


def counted(number: float, noun: str) -> str:
    """Such as "1 rank" or "2 ranks"."""
    return f"{number:.12g} {noun}{'s' * (number != 1)}"
