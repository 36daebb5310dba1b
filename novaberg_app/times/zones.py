"""Time zones as people name them: "CET", "UTC+2", "London time", "deutscher Zeit"."""

from functools import cache

from novaberg_app import clock

ABBREVIATIONS = {
    "utc": "UTC", "gmt": "UTC", "cet": "Europe/Berlin", "cest": "Europe/Berlin", "mez": "Europe/Berlin",
    "mesz": "Europe/Berlin", "bst": "Europe/London", "est": "America/New_York", "edt": "America/New_York",
    "et": "America/New_York", "eastern": "America/New_York", "cst": "America/Chicago", "cdt": "America/Chicago",
    "pst": "America/Los_Angeles", "pdt": "America/Los_Angeles", "pacific": "America/Los_Angeles",
    "pt": "America/Los_Angeles", "ct": "America/Chicago", "mst": "America/Denver", "mdt": "America/Denver",
    "jst": "Asia/Tokyo", "aest": "Australia/Sydney", "aedt": "Australia/Sydney", "eet": "Europe/Athens",
    "eest": "Europe/Athens", "sgt": "Asia/Singapore", "nzst": "Pacific/Auckland", "nzdt": "Pacific/Auckland",
}  # fmt: skip
# What the zone database does not list as a city. German adjectives stand without their ending.
_PLACES = {
    "Europe/London": "uk|british|england|britisch|englisch|scotland|edinburgh|manchester",
    "Europe/Dublin": "ireland|irish|irland|irisch",
    "Europe/Berlin": "germany|german|deutschland|deutsch|munich|muenchen|hamburg|frankfurt|central european|"
    "mitteleuropaeisch",
    "Europe/Vienna": "austria|austrian|oesterreich|oesterreichisch|wien",
    "Europe/Zurich": "switzerland|swiss|schweiz|zuerich",
    "Europe/Paris": "france|french|frankreich|franzoesisch",
    "Europe/Madrid": "spain|spanish|spanien|spanisch|barcelona",
    "Europe/Rome": "italy|italian|italien|italienisch|rom|milan",
    "Europe/Lisbon": "portugal|portuguese|portugiesisch|lissabon",
    "Europe/Amsterdam": "netherlands|dutch|niederlaendisch",
    "Europe/Warsaw": "poland|polish|polnisch|warschau",
    "Europe/Athens": "greece|greek|griechisch|athen",
    "Europe/Istanbul": "turkey|turkish|tuerkei|tuerkisch",
    "Europe/Moscow": "moskau",
    "America/New_York": "ny|nyc|east coast|ostkuesten|boston|washington|miami|eastern standard|eastern daylight",
    "America/Chicago": "central|central standard|texas|dallas|houston|austin",
    "America/Denver": "mountain|mountain standard|colorado",
    "America/Los_Angeles": "la|west coast|westkuesten|california|kalifornisch|san francisco|seattle|pacific standard",
    "America/Sao_Paulo": "brazil|brasilianisch|rio",
    "Asia/Kolkata": "india|indian|indien|indisch|delhi|mumbai|bangalore|india standard",
    "Asia/Shanghai": "china|chinese|chinesisch|beijing|peking",
    "Asia/Tokyo": "japan|japanese|japanisch|tokio",
    "Asia/Seoul": "korea|korean|koreanisch",
    "Asia/Bangkok": "thailand|thai|thailaendisch",
    "Asia/Singapore": "singapur",
    "Pacific/Auckland": "new zealand|nz|neuseeland|neuseelaendisch",
    "Pacific/Honolulu": "hawaii",
}
_CONTINENTS = ("Africa", "America", "Asia", "Australia", "Europe", "Pacific", "Atlantic")
# Cities of the database whose names are everyday words before "time".
_NO_PLACES = {"wake", "easter", "christmas", "center", "midway", "north", "south", "west", "resolute", "reunion"}


def zone_of(place: str) -> str | None:
    """Return the zone of a folded city or country, also as a German adjective: "londoner", "deutscher"."""
    stems = (place.removesuffix(ending) for ending in ("", "er", "e", "en", "ter"))
    return next((_zones()[stem] for stem in stems if stem in _zones()), None)


def zone_at_offset(hours: int) -> str:
    # The database counts these westwards.
    return f"Etc/GMT{-hours:+d}"


@cache
def _zones() -> dict[str, str]:
    listed = sorted(name for name in clock.zone_names() if name.startswith(_CONTINENTS))
    cities = {name.rpartition("/")[2].replace("_", " ").lower(): name for name in listed}
    others = {place: zone for zone, places in _PLACES.items() for place in places.split("|")}
    return {city: zone for city, zone in cities.items() if city not in _NO_PLACES} | others
