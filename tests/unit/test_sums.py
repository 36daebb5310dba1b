"""Sums and units are read whole or not at all."""

import pytest

from novaberg_app.world.sums import conversion_in, formula_in, shown_number, value_of


@pytest.mark.parametrize(
    ("message", "language", "value"),
    [
        ("what's 17*23", "en", "391"),
        ("1,250.50 + 20%", "en", "1500.6"),
        ("was ist 1.250,50 geteilt durch 2?", "de", "625,25"),
        ("19 Prozent von 80", "de", "15,2"),
        ("3 x (4 + 0.1)", "en", "12.3"),
        ("square root of 144", "en", "12"),
        ("0.1 + 0.2", "en", "0.3"),
        ("123456789 times 1000", "en", "123456789000"),
        ("80 euros plus 10% for 4 people", "en", None),
        ("5 / 0", "en", None),
        ("9^9^9^9", "en", None),
        ("__import__('os') + 1", "en", None),
    ],
)
def test_a_formula_is_worked_out(message, language, value):
    formula = formula_in(message, language)
    assert (formula and shown_number(value_of(formula), language)) == value


@pytest.mark.parametrize(
    ("message", "language", "said"),
    [
        ("350 f in celsius", "en", "350 °F = 176.67 °C"),
        ("wie viel cm sind 5,5 Zoll", "de", "5,5 in = 13,97 cm"),
        ("I'm 5 ft 11 inches, what's that in cm", "en", "5 ft 11 in = 180.34 cm"),
        ("how many feet are in a mile", "en", "1 mi = 5280 ft"),
        ("ein halber Liter in ml", "de", None),
        ("2 cups of flour in grams", "en", None),
        ("3 km and 4 km in miles", "en", None),
    ],
)
def test_units_are_converted(message, language, said):
    assert conversion_in(message, language) == said
