"""Arithmetic on quantities, with the working. There is no result where units or scales do not agree."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import batched
from typing import NamedTuple

from retrieval.reading.figures.plan import Operation, Plan
from retrieval.reading.figures.units import Quantity
from retrieval.text.numbers import SCALES

_CENTS = Decimal("0.01")


class Operand(NamedTuple):
    # Its period, or its row's label.
    name: str
    quantity: Quantity


class Result(NamedTuple):
    text: str
    working: str = ""


def work_out(plan: Plan, operands: Sequence[Operand]) -> Result | None:
    """Of two periods, the later comes first for a change."""
    units = {operand.quantity.unit for operand in operands}
    if len(operands) < 2 or len(units) > 1:
        return None
    scale = min((operand.quantity.scale for operand in operands), key=lambda scale: SCALES.get(scale, 1))
    quantities = [operand.quantity.in_scale(scale) for operand in operands]
    numbers, like = [quantity.number for quantity in quantities], quantities[0]
    if plan.operation in ("most", "least"):
        return _compared(plan, [operand.name for operand in operands], quantities)
    if plan.operation in ("total", "average"):
        number, working = _of_all(plan.operation, numbers)
        return Result(str(like._replace(number=number)), working)
    if plan.inner:
        (one, first), (other, second) = (_of_all(plan.inner, side) for side in batched(numbers, len(numbers) // 2))
        change = _of_two(plan, one, other, like) if len(numbers) > 2 else None
        return change and change._replace(working=f"({first}) − ({second})")
    return _of_two(plan, numbers[0], numbers[1], like) if len(numbers) == 2 else None


def _of_all(operation: Operation, numbers: Sequence[Decimal]) -> tuple[Decimal, str]:
    total, added = sum(numbers, Decimal()), " + ".join(map(_written, numbers))
    return (total, added) if operation == "total" else (_rounded(total / len(numbers)), f"({added}) / {len(numbers)}")


def _of_two(plan: Plan, one: Decimal, other: Decimal, like: Quantity) -> Result | None:
    # Costs are printed in brackets, and are said to rise when they grow in size.
    if plan.operation in ("movement", "growth") and max(one, other) < 0:
        one, other = -one, -other
    first, second = _written(one), _written(other)
    if plan.operation in ("change", "movement"):
        unit = "percentage points" if like.unit == "%" else like.unit
        return Result(str(Quantity(one - other, like.scale, unit)), f"{first} − {second}")
    if not other:
        return None
    if plan.operation == "growth":
        working = f"{first} / {second} − 1" if other > 0 else f"({first} − {second}) / {_written(-other)}"
        return Result(f"{_rounded(100 * (one - other) / abs(other)):,f}%", working)
    if plan.operation == "percent" and like.unit == "%" and plan.over == "sides":
        return None
    if plan.operation == "percent":
        return Result(f"{_rounded(100 * one / other):,f}%", f"{first} / {second}")
    return Result(f"{_rounded(one / other):,f}", f"{first} / {second}")


def _compared(plan: Plan, names: Sequence[str], quantities: Sequence[Quantity]) -> Result | None:
    are_costs = all(quantity.number <= 0 for quantity in quantities)
    sizes = [abs(quantity.number) if are_costs else quantity.number for quantity in quantities]
    sign, mark = (1, ">") if plan.operation == "most" else (-1, "<")
    if plan.limit is None:
        ranked = sorted(range(len(sizes)), key=lambda index: -sign * sizes[index])
        if plan.rank >= len(sizes) or sizes.count(sizes[ranked[plan.rank]]) > 1:
            return None
        return Result(names[ranked[plan.rank]], f" {mark} ".join(_written(sizes[index]) for index in ranked))
    if (limit := _limit(plan.limit, quantities[0], max(map(abs, sizes)))) is None:
        return None
    limit = abs(limit) if are_costs else limit
    passing = [name for name, size in zip(names, sizes, strict=True) if sign * size > sign * limit]
    listed = "; ".join(f"{name}: {_written(size)}" for name, size in zip(names, sizes, strict=True))
    return Result(
        str(len(passing)) if plan.counts else "; ".join(passing) or "None", f"{mark} {_written(limit)} of {listed}"
    )


def _limit(limit: Quantity, like: Quantity, largest: Decimal) -> Decimal | None:
    """In the figures' scale. Where only one of them has a scale, the limit must be of the figures' own size."""
    if limit.unit and like.unit and limit.unit != like.unit:
        return None
    converted = limit.in_scale(like.scale).number
    if bool(limit.scale) == bool(like.scale):
        return converted
    return next((number for number in (converted, limit.number) if largest / 30 <= abs(number) <= largest * 30), None)


def _rounded(number: Decimal) -> Decimal:
    """To two decimals, or to two digits if it is smaller."""
    return number.quantize(min(_CENTS, Decimal(10) ** (number.adjusted() - 1))).normalize()


def _written(number: Decimal) -> str:
    return f"(−{-number:,f})" if number < 0 else f"{number + 0:,f}"
