"""Drawn messages that pack several people into few words, each with true and false sentences about them."""

import random
from collections.abc import Iterator

NAMES = (  # noqa: SIM905
    "Ada Noor Finn Ilse Theo Mila Jurek Runa Otis Wren Kaya Levi Zora Hanno Isla Malik Pia Ewan Nele Tariq Greta Cole "
    "Yara Bodo Maeve Anouk Silas Tilda Ravi Ronja"
).split()
_WORDS = {
    "en": {
        "leads": ["", "", "so about me: ", "I teach maths, ", "we live out in Fife, ", "im 41, work in a lab, "],
        "partners": ["my {role} is {p}, ", "{role} {p}, ", "married to {p}, ", "me, my {role} {p} and ", "", ""],
        "lists": [
            "two {many}, {a} ({x}) and {b} ({y})",
            "2 {many}: {a}, {x}, and {b}, {y}", "{many} are {a} ({x}) + {b} ({y})",
            "got two {many}, {a} is {x} and {b} is {y}", "our {many} {a} and {b}, {x} and {y}",
        ],
        "tails": ["", "", ". {b} has asthma", ", never a quiet minute", ". {a} is off school today"],
        "roles": ["husband", "wife"],
        "groups": [
            ("kids", "child"), ("children", "child"), ("kids", "kid"), ("boys", "son"), ("girls", "daughter"),
            ("sons", "son"), ("daughters", "daughter"), ("cats", "cat"), ("dogs", "dog"), ("nieces", "niece"),
        ],
        "is": "{name} is my {role}.",
        "ages": ["{name} is {age}.", "{name} is {age} years old."],
        "others": ["brother", "boss", "mother", "neighbour"],
    },
    "de": {
        "leads": ["", "", "kurz zu mir: ", "Ich bin Lehrer, ", "wir wohnen bei Ulm, ", "bin 41, arbeite im labor, "],
        "partners": ["{role} heißt {p}, ", "{role} {p}, ", "verheiratet mit {p}, ", "ich, {role} {p} und ", "", ""],
        "lists": [
            "zwei {many}, {a} ({x}) und {b} ({y})",
            "2 {many}: {a}, {x}, und {b}, {y}", "die {many} sind {a} ({x}) + {b} ({y})",
            "hab zwei {many}, {a} ist {x} und {b} {y}", "unsere {many} {a} und {b}, {x} und {y}",
        ],
        "tails": ["", "", ". {b} hat Asthma", ", nie ist ruhe", ". {a} ist heute krank"],
        "roles": ["mein Mann", "meine Frau"],
        "groups": [
            ("Kinder", "mein Kind"), ("Kids", "mein Kind"), ("Jungs", "mein Sohn"), ("Mädels", "meine Tochter"),
            ("Söhne", "mein Sohn"), ("Töchter", "meine Tochter"), ("Katzen", "meine Katze"), ("Hunde", "mein Hund"),
        ],
        "is": "{name} ist {role}.",
        "ages": ["{name} ist {age}.", "{name} ist {age} Jahre alt."],
        "others": ["mein Bruder", "meine Chefin", "meine Mutter", "mein Nachbar"],
    },
}  # fmt: skip


def households(count: int) -> Iterator[tuple[str, str, int]]:
    """Yield message, sentence and whether it is faithful."""
    rng = random.Random(7)
    for number in range(count):
        words = _WORDS[("en", "de")[number % 2]]
        (a, b, partner, stranger), (x, y) = rng.sample(NAMES, 4), rng.sample(range(1, 18), 2)
        (many, one), role, with_partner = (
            rng.choice(words["groups"]),
            rng.choice(words["roles"]),
            rng.choice(words["partners"]),
        )
        shape = rng.choice(words["leads"]) + with_partner + rng.choice(words["lists"]) + rng.choice(words["tails"])
        message = shape.format(role=role, p=partner, many=many, a=a, b=b, x=x, y=y)
        message = message.lower() if rng.random() < 0.3 else message
        is_, age = words["is"].format, rng.choice(words["ages"]).format
        true = [is_(name=a, role=one), is_(name=b, role=one), rng.choice([age(name=a, age=x), age(name=b, age=y)])]
        false = [
            rng.choice([age(name=a, age=y), age(name=b, age=x)]),
            is_(name=rng.choice([a, b]), role=rng.choice([role, *words["others"]])),
        ]
        true += [is_(name=partner, role=role)] if "{role}" in with_partner else []
        false.append(is_(name=partner if with_partner else stranger, role=one))
        yield from ((message, sentence, int(sentence in true)) for sentence in (*true, *false))
