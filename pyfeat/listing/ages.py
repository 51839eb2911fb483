"""A column of ages, in the unit that all its cells together show."""

import re
from functools import partial
from statistics import median

from pyfeat.corpus.traits import AGE, MAX_AGE, Label, is_no_label, label_parser, years_and_months
from pyfeat.errors import UserError
from pyfeat.listing.columns import Column
from pyfeat.listing.roles import squeezed
from pyfeat.progress import note

_NUMBER = re.compile(r"(\d{1,9})(?:[.,](\d{1,20}))?")
FIRST_BIRTH_YEAR = 1850
OLDEST_LIKELY, OLDEST_CHILD = 105, 25
UNKNOWN_CODE, FAR_BELOW_CODE = 99, 70
_OR_UNKNOWN = "if it stands for unknown, set layout.values.age.CELL=unknown"


def read_ages(column: Column, unit: str | None, of_children: bool) -> list[Label | None]:
    """`unit` is the setting layout.ages, without which whatever is in doubt is refused."""
    name = squeezed(column.name)
    if not unit and name.endswith(("yearsmonths", "ym", "yymm")):
        unit = "years.months"
    elif not unit and name.endswith(("mo", "mos", "months")):
        unit = "months"
    elif not unit:
        _require_years(column, of_children)
    if unit == "years.months":
        _require_tens(column)
    return column.parsed(partial(_age, unit), f"mend it; {_OR_UNKNOWN}")


def _age(unit: str | None, text: str) -> Label | None:
    if not (number := _NUMBER.fullmatch(text)) or is_no_label(text):
        return label_parser(AGE)(text)
    if FIRST_BIRTH_YEAR <= int(number[1]) < 2200:
        raise ValueError(
            "it looks like a year of birth; for a column of those, name it in layout.columns.born "
            "and set layout.recorded to the year of recording"
        )
    if unit == "months":
        return label_parser(AGE)(f"{text} months")
    if unit == "years.months":
        return years_and_months(int(number[1]), int(number[2] or 0))
    return label_parser(AGE)(text)


def _require_tens(column: Column) -> None:
    """A spreadsheet makes 7.1 of 7.10, unless the cell is text or shows two decimals."""
    texts = column.texts()
    ones = [row for row, text in enumerate(texts) if text.endswith((".1", ",1"))]
    if not ones or any(text.endswith((".10", ",10")) for text in texts):
        return
    doubt = column.fault(ones[0], "it may have been typed as .10, which a spreadsheet shortens")
    if ", sheet " in column.places[ones[0]][0]:
        raise UserError(f"{doubt}; write such ages as 7;1 or 7;10")
    note(f"{doubt}; it is taken for one month")


def _require_years(column: Column, of_children: bool) -> None:
    texts = column.texts()
    numbers = {text: match for text in dict.fromkeys(texts) if (match := _NUMBER.fullmatch(text))}
    fractions = {text: m[2] for text, m in numbers.items() if m[2] and int(m[2])}
    two_digits = [text for text, digits in fractions.items() if len(digits) == 2]
    if two_digits and all(len(digits) <= 2 and int(digits) <= 11 for digits in fractions.values()):
        raise column.fault(
            texts.index(two_digits[0]),
            "the ages may be years.months or decimal years; "
            "set layout.ages=years.months or layout.ages=years",
        )
    # Larger numbers are codes or years of birth, and are refused as such.
    ages = sorted({(int(m[1]), text) for text, m in numbers.items() if int(m[1]) < 2 * MAX_AGE})
    if not ages:
        return
    (oldest, text), next_oldest = ages[-1], ages[-2:][0][0]
    if oldest == UNKNOWN_CODE and next_oldest < FAR_BELOW_CODE:
        why = f"it lies far above all other ages; set layout.ages=years, or {_OR_UNKNOWN}"
        raise column.fault(texts.index(text), why.replace("CELL", text))
    usual = median(int(numbers[each][1]) for each in texts if each in numbers)
    if oldest > OLDEST_LIKELY or (of_children and usual > OLDEST_CHILD):
        why = "the ages may be months or years; set layout.ages=months or layout.ages=years"
        raise column.fault(texts.index(text), why)
