"""Businesses as lines of the business file, with the quirks of Yelp's own."""

import json
import math
from collections.abc import Iterator
from random import Random

import numpy as np

from yelpfe.synthetic.catalogue import CITIES, KINDS, City, Kind
from yelpfe.synthetic.population import Population, Tally
from yelpfe.synthetic.wording import NAME_ADJECTIVES, NAME_NOUNS, STREET_TYPES

_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_LATE_DAYS = ("Friday", "Saturday")
_ALL_DAY = "0:0-0:0"

_IN_BUSINESS_SHARE = 0.8
_NO_ATTRIBUTES_SHARE = 0.08
_NO_HOURS_SHARE = 0.13
_MONDAY_PLACEHOLDER_SHARE = 0.13
_DAY_OFF_SHARE_PER_PRICE_STEP = 0.13


def business_lines(rng: np.random.Generator, population: Population, tally: Tally) -> Iterator[bytes]:
    """A line of JSON for each business that has a review."""
    random = Random(rng.bytes(16))  # much faster than NumPy at one value a call
    reviewed = np.flatnonzero(tally.review_counts)
    for business_id, city, kind, star_sum, review_count in zip(
        population.business_ids.take(reviewed).to_pylist(),
        (CITIES[city] for city in population.city_of(reviewed)),
        (KINDS[kind] for kind in population.kind_of(reviewed)),
        tally.star_sums[reviewed].tolist(),
        tally.review_counts[reviewed].tolist(),
        strict=True,
    ):
        record = {
            "business_id": business_id,
            "name": f"{random.choice(NAME_ADJECTIVES)} {random.choice(NAME_NOUNS)} {random.choice(kind.signs)}",
            **_location(random, city),
            "stars": math.floor(2 * star_sum / review_count + 0.5) / 2,  # to the nearest half, ties up
            "review_count": review_count,
            "is_open": int(random.random() < _IN_BUSINESS_SHARE),
            "attributes": _attributes(random, kind),
            "categories": _categories(random, kind),
            "hours": _hours(random, kind),
        }
        yield f"{json.dumps(record, ensure_ascii=False, separators=(',', ':'))}\n".encode()


def _location(random: Random, city: City) -> dict[str, str | float]:
    return {
        "address": f"{random.randint(1, 9999)} {random.choice(NAME_NOUNS)} {random.choice(STREET_TYPES)}",
        "city": random.choice(city.spellings),
        "state": city.state,
        "postal_code": f"{city.first_postal_code + random.randrange(20):05d}",
        "latitude": round(random.gauss(city.latitude, 0.03), 7),
        "longitude": round(random.gauss(city.longitude, 0.03), 7),
    }


def _categories(random: Random, kind: Kind) -> str:
    categories = [*kind.categories, *random.sample(kind.extra_categories, random.randint(0, 2))]
    random.shuffle(categories)
    return ", ".join(categories)


def _attributes(random: Random, kind: Kind) -> dict[str, str] | None:
    """Each value is a Python 2 `repr`. Some are left out, and a few are the string "None"."""
    if random.random() < _NO_ATTRIBUTES_SHARE:
        return None
    attributes = {
        "BusinessAcceptsCreditCards": str(random.random() < 0.95),
        "BusinessParking": str({place: random.random() < 0.35 for place in ("garage", "street", "lot", "valet")}),
        "WiFi": random.choice(("u'free'", "u'free'", "'free'", "u'no'", "'no'", "u'paid'")),
        "RestaurantsPriceRange2": str(kind.price_range + (random.random() < 0.25)),
        **(_dining_attributes(random, kind) if kind.is_restaurant else {}),
    }
    listed = [name for name in attributes if random.random() < 0.85]
    return {name: "None" if random.random() < 0.03 else attributes[name] for name in listed} or None


def _dining_attributes(random: Random, kind: Kind) -> dict[str, str]:
    is_formal = random.random() < 0.4 * kind.price_range - 0.3
    return {
        "RestaurantsReservations": str(is_formal),
        "RestaurantsDelivery": str(random.random() < (0.3 if is_formal else 0.8)),
        "Alcohol": random.choice(("u'full_bar'", "'full_bar'") if is_formal else ("u'none'", "u'beer_and_wine'")),
        "NoiseLevel": random.choice(("u'quiet'", "u'average'", "'average'", "u'loud'")),
        "Ambience": str({"romantic": random.choice((is_formal, None)), "classy": is_formal, "casual": not is_formal}),
    }


def _hours(random: Random, kind: Kind) -> dict[str, str] | None:
    if random.random() < _NO_HOURS_SHARE:
        return None
    if random.random() < kind.round_the_clock_share:
        return dict.fromkeys(_DAYS, _ALL_DAY)
    opens = random.gauss(kind.opens, kind.opens / 6)  # early openers keep closer to their kind's hour
    closes = min(max(random.gauss(kind.closes, 1), opens + 4), opens + 20)
    late_closes = closes + random.choice((0, 0.5, 1, 2))
    hours = {day: f"{_clock(opens)}-{_clock(late_closes if day in _LATE_DAYS else closes)}" for day in _DAYS}
    if random.random() < _MONDAY_PLACEHOLDER_SHARE:
        hours["Monday"] = _ALL_DAY
    for day in ("Monday", "Sunday"):
        if random.random() < _DAY_OFF_SHARE_PER_PRICE_STEP * kind.price_range:
            del hours[day]
    return hours


def _clock(hours: float) -> str:
    """The nearest half hour, unpadded as Yelp writes it: 25.1 is "1:0"."""
    hour, half = divmod(round(2 * hours), 2)
    return f"{hour % 24}:{30 * half}"
