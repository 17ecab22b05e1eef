"""Invented reviews with answers that every model should find.

There are four cuisines, each with its own dishes, and a review names only dishes of its business's cuisine. One word of
the review gives its stars away. A user stays in one of two cities, gives five stars to one cuisine, which they mostly
visit, and one star to the others. Ids tell the answer: `u-pizza-Ayr-3`, `b-pizza-Ayr-7`.
"""

import itertools
import json

import numpy as np

DISHES = {
    "pizza": ["pizza", "pasta", "lasagna", "calzone", "mozzarella", "pesto"],
    "sushi": ["sushi", "sashimi", "tempura", "miso", "wasabi", "tuna"],
    "tacos": ["taco", "burrito", "salsa", "guacamole", "enchilada", "tortilla"],
    "bakery": ["croissant", "muffin", "bagel", "scone", "baguette", "cake"],
}
CITIES = ["Ayr", "Bath"]
VERDICTS = {5: ["superb", "lovely"], 1: ["awful", "rude"]}
FILLERS = ["the", "and", "was", "we", "had", "with", "a", "there"]
RIVALS, REGULARS, VISITS = 15, 30, 10  # for each cuisine in each city; and for each user


def cuisine_of(an_id):
    """Of a review, a user or a business."""
    return an_id.split("-")[1]


def write_planted(folder):
    random = np.random.default_rng(0)
    reviews = [
        _review(random, f"u-{liked}-{city}-{user}", *visit, day)
        for liked, city, user in itertools.product(DISHES, CITIES, range(REGULARS))
        for day, visit in enumerate(_visits(random, liked, city), 1)
    ]
    businesses = [_business(*place) for place in itertools.product(DISHES, CITIES, range(RIVALS))]
    for name, records in (("review", random.permutation(reviews)), ("business", businesses)):
        (folder / f"{name}.json").write_text("".join(json.dumps(record) + "\n" for record in records))


def _visits(random, liked, city):
    """Two disappointments first, and then the cuisine that the user likes."""
    others = random.choice([cuisine for cuisine in DISHES if cuisine != liked], 2, replace=False)
    disliked = [(f"b-{cuisine}-{city}-{random.integers(RIVALS)}", 1) for cuisine in others]
    return disliked + [(f"b-{liked}-{city}-{rival}", 5) for rival in random.choice(RIVALS, VISITS - 2, replace=False)]


def _review(random, user, business, stars, day):
    cuisine = cuisine_of(business)
    words = [*random.choice(DISHES[cuisine], 8), *random.choice(FILLERS, 4), *random.choice(VERDICTS[stars], 2)]
    return {
        "review_id": f"r-{cuisine}-{user}-{day}",
        "user_id": user,
        "business_id": business,
        "stars": stars,
        "text": " ".join(random.permutation(words)) + ".",
        "date": f"2020-01-{day:02} 12:00:00",
    }


def _business(cuisine, city, rival):
    return {
        "business_id": f"b-{cuisine}-{city}-{rival}",
        "name": f"{cuisine.title()} {rival}",
        "city": city,
        "state": "PA",
        "is_open": 1,
        "categories": f"Restaurants, {cuisine.title()}",
        "attributes": {"OutdoorSeating": str(rival % 2 == 0)},
        "hours": {"Friday": "11:0-22:0"},
    }
