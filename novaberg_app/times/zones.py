"""Time zones as people name them: "CET", "UTC+2", "London time", "deutscher Zeit"."""

from functools import cache

from novaberg_app import clock, packs

ABBREVIATIONS = {
    "utc": "UTC", "gmt": "UTC", "cet": "Europe/Berlin", "cest": "Europe/Berlin", "mez": "Europe/Berlin",
    "mesz": "Europe/Berlin", "bst": "Europe/London", "est": "America/New_York", "edt": "America/New_York",
    "et": "America/New_York", "eastern": "America/New_York", "cst": "America/Chicago", "cdt": "America/Chicago",
    "pst": "America/Los_Angeles", "pdt": "America/Los_Angeles", "pacific": "America/Los_Angeles",
    "pt": "America/Los_Angeles", "ct": "America/Chicago", "mst": "America/Denver", "mdt": "America/Denver",
    "jst": "Asia/Tokyo", "aest": "Australia/Sydney", "aedt": "Australia/Sydney", "eet": "Europe/Athens",
    "eest": "Europe/Athens", "sgt": "Asia/Singapore", "nzst": "Pacific/Auckland", "nzdt": "Pacific/Auckland",
}  # fmt: skip
_CONTINENTS = ("Africa", "America", "Asia", "Australia", "Europe", "Pacific", "Atlantic")
# Cities of the database whose names are everyday words before "time".
_NO_PLACES = packs.alternatives("times_zones.no_place")


def zone_of(place: str) -> str | None:
    """Return the zone of a folded city or country, also as a German adjective: "londoner", "deutscher"."""
    stems = (place.removesuffix(ending) for ending in ("", *packs.alternatives("times_zones.adjective_ending")))
    return next((_zones()[stem] for stem in stems if stem in _zones()), None)


def zone_at_offset(hours: int) -> str:
    # The database counts these westwards.
    return f"Etc/GMT{-hours:+d}"


@cache
def _zones() -> dict[str, str]:
    listed = sorted(name for name in clock.zone_names() if name.startswith(_CONTINENTS))
    cities = {name.rpartition("/")[2].replace("_", " ").lower(): name for name in listed}
    return {city: zone for city, zone in cities.items() if city not in _NO_PLACES} | packs.meanings("times_places")
