"""Ages from dates of birth and of recording."""

import math
import re
from calendar import monthrange
from collections.abc import Sequence
from datetime import date
from functools import partial

from pyfeat.corpus.traits import MAX_AGE, is_no_label
from pyfeat.listing.columns import Column

ORDERS = ("dmy", "mdy", "ymd")
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_TIME = re.compile(r"[ t]\d+:\d.*")


def ages_between(born: Column, recorded: Column, order: str | None) -> list[float | None]:
    """In years, of which the whole ones are completed years."""
    order = order or _order_of([born, recorded])
    remedy = "mend it, or set layout.dates"
    births, visits = (each.parsed(partial(_date, order), remedy) for each in (born, recorded))
    ages: list[float | None] = []
    for row, (birth, visit) in enumerate(zip(births, visits, strict=True)):
        if not (birth and visit):
            ages.append(None)
            continue
        visit = _in_century(visit, date.today())
        birth = _in_century(birth, visit)
        if not 0 < (age := _years(birth, visit)) < MAX_AGE:
            raise born.fault(row, f"recorded on {visit}, this gives no age; mend one of the dates")
        ages.append(age)
    return ages


def _order_of(columns: Sequence[Column]) -> str:
    """The one in which all the dates exist; if several do, it must not matter which."""
    texts = {text: each for each in columns for text in each.texts()}
    # A year of two digits comes first only between dashes.
    likely = ORDERS if any(re.match(r"\d\d-\d\d-\d\d\b", text) for text in texts) else ORDERS[:2]
    orders = {order: [_date_or_fault(order, text) for text in texts] for order in likely}
    fewest = min(dates.count("") for dates in orders.values())
    (order, dates), *others = ((k, v) for k, v in orders.items() if v.count("") == fewest)
    for text, *readings in zip(texts, dates, *(each for _, each in others), strict=True):
        if len(set(readings)) > 1:
            raise texts[text].fault(
                texts[text].texts().index(text),
                "its order is in doubt; set layout.dates=dmy, mdy or ymd",
            )
    return order


def _date_or_fault(order: str, text: str) -> date | str | None:
    try:
        return _date(order, text)
    except ValueError:
        return ""


def _date(order: str, text: str) -> date | None:
    """A year or a month alone stands for its middle. A year of two digits is left under 100."""
    if is_no_label(text):
        return None
    words = re.findall(r"\d+|[a-z]+", _TIME.sub("", text.lower()))
    if len(words) == 1 and len(words[0]) == 8:
        words = [words[0][:4], words[0][4:6], words[0][6:]]
    numbers = [word for word in words if word.isdigit()]
    months = [_MONTHS.index(word[:3]) + 1 for word in words if word[:3] in _MONTHS]
    if numbers and len(numbers[0]) == 4:
        order = "ymd"
    roles = order if len(numbers) + len(months) == 3 else order.replace("d", "")
    roles = roles.replace("m", "") if months or len(numbers) == 1 else roles
    found = dict(zip(roles, numbers, strict=False))
    digits = (2, 4) if "d" in found else (4,)
    try:
        if len(roles) != len(numbers) or len(found.get("y", "")) not in digits or months[1:]:
            raise ValueError
        month = months[0] if months else int(found.get("m", 7))
        day = int(found.get("d", 15 if months or "m" in found else 1))
        return date(int(found["y"]) or 2000, month, day)
    except (ValueError, OverflowError):
        raise ValueError("it is no date, such as 2019-03-25") from None


def _in_century(day: date, latest: date) -> date:
    if day.year >= 100:
        return day
    return _in_year(day, latest.year - (latest.year - day.year) % 100)


def _in_year(day: date, year: int) -> date:
    return date(year, day.month, min(day.day, monthrange(year, day.month)[1]))


def _years(birth: date, visit: date) -> float:
    whole = visit.year - birth.year - (visit < _in_year(birth, visit.year))
    days = (visit - _in_year(birth, birth.year + whole)).days
    return round(whole + math.floor(100 * days / 366) / 100, 2)
