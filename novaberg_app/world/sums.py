"""Works out sums and converts units. It gives None for what it cannot read whole, and never guesses."""

import ast
import math
import re
from decimal import Decimal
from functools import cache
from typing import Any

from novaberg_app import packs

_NUMBER = r"\d+(?:[.,]\d+)*"
_OPERATORS = {"plus": "+", "minus": "-", "times": "*", "over": "/", "power": "**", "percent": "%", "root": "√"}
_SIGNS = {"×": "*", "·": "*", "÷": "/", "−": "-", "^": "**", "²": "**2"}
_SIGNIFICANT_DIGITS = 7
_LARGEST = 1e30


def numbers_in(text: str, language: str) -> list[float]:
    return [float(_plain(found, language)) for found in re.findall(_NUMBER, text) if _plain(found, language)]


def formula_in(message: str, language: str) -> str | None:
    """Return the one stretch of arithmetic in the message, if no number and no operator stands outside it."""
    text = message.lower()
    for word, name in packs.meanings("operators").items():
        text = re.sub(rf"(?<![^\W\d]){re.escape(word)}(?![^\W\d])", f" {_OPERATORS[name]} ", text)
    text = re.sub(_NUMBER, lambda found: _plain(found[0], language) or "?", text.translate(str.maketrans(_SIGNS)))
    text = re.sub(
        rf"%\s*(?:{packs.words('sums.of')})\b", "% *", re.sub(r"(?<=[\d)])\s*(?:x|:(?= ))\s*(?=[\d(])", " * ", text)
    )
    found = re.search(r"(?:-(?=\d))?[(√\d][\d\s.+\-*/()%√]*(?<=[\d)%])", text)
    rest = text.replace(found[0], "", 1) if found else ""
    if not found or re.search(r"[\d+*/%√]", rest) or not re.search(r"\d.*[-+*/].*\d|√", found[0]):
        return None
    # In "80 + 19%", the share is one of what stands before it.
    formula = re.sub(r"^(.+?)\s*([-+])\s*([\d.]+)\s*%$", r"(\1) * (1 \2 \3 / 100)", found[0].strip())
    formula = re.sub(r"√\s*([\d.]+)", r"sqrt(\1)", re.sub(r"([\d.]+)\s*%", r"(\1 / 100)", formula))
    return formula if value_of(formula) is not None else None


def value_of(formula: str) -> float | None:
    from simpleeval import InvalidExpression, simple_eval

    if not re.fullmatch(r"(?:[\d\s.+\-*/()]|sqrt){1,200}", formula):
        return None
    try:
        # As floats, so that a huge power overflows at once.
        exact = re.sub(r"(?<![\d.])(\d+)(?![\d.])", r"\1.0", formula.strip())
        value = float(simple_eval(exact, functions={"sqrt": math.sqrt}))
    except (InvalidExpression, SyntaxError, ArithmeticError, ValueError, TypeError):
        return None
    return value if abs(value) < _LARGEST else None


def shown_formula(formula: str, language: str) -> str:
    tidy = ast.unparse(ast.parse(re.sub(r"(?<![\d.])0+(?=\d)", "", formula.strip())))
    signs = tidy.replace(" ** ", "^").replace("*", "×").replace("/", "÷").replace("sqrt", "√")
    return signs.replace(".", packs.Texts(language).say("sums.decimal_mark"))


def shown_number(value: float, language: str, digits: int = _SIGNIFICANT_DIGITS) -> str:
    """Return it with at least its cents, and without an exponent."""
    rounded = f"{value:.2f}" if abs(value) >= 10 ** (digits - 2) else f"{value:.{digits}g}"
    return f"{Decimal(rounded).normalize() + 0:f}".replace(".", packs.Texts(language).say("sums.decimal_mark"))


def conversion_in(message: str, language: str) -> str | None:
    """Return "5 mi = 8.047 km" if the message has amounts of one kind, and one other unit of that kind."""
    from pint import PintError

    units = packs.meanings("units")
    names = "|".join(map(re.escape, units))
    pattern = rf"(?:(-?{_NUMBER})\s*|(?<![\w°'’]))({names})(?![\w/])"
    # "How many feet are in a mile?"
    message = (
        message.lower()
        if re.search(r"\d", message)
        else re.sub(rf"\b(?:{packs.words('sums.one')}) (?=(?:{names})\b)", "1 ", message.lower())
    )
    found = [(_plain(number, language), units[word]) for number, word in re.findall(pattern, message)]
    given = [(float(number), unit) for number, unit in found if number]
    bare = list(dict.fromkeys(unit for number, unit in found if not number))
    if len(given) != len(re.findall(_NUMBER, message)):
        return None
    wanted = [unit for unit in bare if given and unit != given[0][1]]
    # "5 ft 11" goes from the larger unit to the smaller. Two amounts of one unit are a sum of another kind.
    if len(wanted) != 1 or len({unit for _, unit in given}) < len(given):
        return None
    try:
        amounts = [_registry().Quantity(*each) for each in given]
        result = sum(amounts[1:], amounts[0]).to(wanted[0])
    except PintError:
        return None
    shown = [f"{shown_number(each.magnitude, language, 5)} {each.units:~P}" for each in (*amounts, result)]
    return f"{' '.join(shown[:-1])} = {shown[-1]}"


def _plain(number: str, language: str) -> str:
    """Return it as Python writes it, or nothing if it is no number. "1.250" is what it is in the language."""
    *groups, last = re.split("[.,]", number)
    marks = re.findall("[.,]", number)
    if not marks:
        return number
    is_grouped = len(last) == 3 and len(set(marks)) == 1 and groups[0].lstrip("-") != "0"
    if is_grouped and (len(marks) > 1 or marks[0] != packs.Texts(language).say("sums.decimal_mark")):
        return "".join([*groups, last])
    return f"{''.join(groups)}.{last}" if all(len(each) == 3 for each in groups[1:]) else ""


@cache
def _registry() -> Any:
    from pint import UnitRegistry

    return UnitRegistry()
