"""Sets of signs, as bit masks, and their arithmetic."""

from typing import Any

NEGATIVE, NULL, POSITIVE = 1, 2, 4
NONPOSITIVE, NONZERO, NONNEGATIVE, ANY = 3, 5, 6, 7

OF_RELATION = {
    "<": NEGATIVE, "=": NULL, ">": POSITIVE, "<=": NONPOSITIVE, "!=": NONZERO, ">=": NONNEGATIVE,
}  # fmt: skip
RELATION_OF = {mask: op for op, mask in OF_RELATION.items()}


def of_number(value: Any) -> int:
    return NULL if not value else POSITIVE if value.numerator > 0 else NEGATIVE


def negated(mask: int) -> int:
    return mask & NULL | (mask & NEGATIVE) << 2 | mask >> 2


def of_product(a: int, b: int) -> int:
    return (b if a & POSITIVE else 0) | (negated(b) if a & NEGATIVE else 0) | a & NULL


def of_sum(a: int, b: int) -> int:
    return ANY if (a | b) & NONZERO == NONZERO else (a | b) & NONZERO | a & b & NULL


def of_power(mask: int, power: Any) -> int:
    """A negative power may stand for x**(a - 1) at x = 0, so it does not rule out zero."""
    if isinstance(power, int) and power % 2:
        return mask
    return mask & NULL | (POSITIVE if mask & NONZERO else 0)
