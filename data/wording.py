"""A user's words and counts, as they appear in a sentence about their file."""

_LONGEST_QUOTATION = 80


def quoted(text: str) -> str:
    """On one line, and cut if it is long."""
    line = " ".join(text[: 10 * _LONGEST_QUOTATION].split())
    if len(line) > _LONGEST_QUOTATION:
        line = line[:_LONGEST_QUOTATION].rstrip() + "…"
    return f"“{line}”"


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
