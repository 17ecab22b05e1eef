"""The attributes that get a column: all those of the 2022 release, under Yelp's own names."""

import re

import pyarrow as pa

_FLAGS = (
    "AcceptsInsurance BYOB BikeParking BusinessAcceptsBitcoin BusinessAcceptsCreditCards ByAppointmentOnly Caters "
    "CoatCheck Corkage DogsAllowed DriveThru GoodForDancing GoodForKids HappyHour HasTV Open24Hours OutdoorSeating "
    "RestaurantsCounterService RestaurantsDelivery RestaurantsGoodForGroups RestaurantsReservations "
    "RestaurantsTableService RestaurantsTakeOut WheelchairAccessible"
)
_WORDS = "AgesAllowed Alcohol BYOBCorkage NoiseLevel RestaurantsAttire Smoking WiFi"
# An attribute that is a dict of flags -> its keys.
NESTED = {
    "Ambience": "casual classy divey hipster intimate romantic touristy trendy upscale",
    "BestNights": "monday tuesday wednesday thursday friday saturday sunday",
    "BusinessParking": "garage lot street valet validated",
    "DietaryRestrictions": "dairy_free gluten_free halal kosher soy_free vegan vegetarian",
    "GoodForMeal": "breakfast brunch dessert dinner latenight lunch",
    "HairSpecializesIn": "africanamerican asian coloring curly extensions kids perms straightperms",
    "Music": "background_music dj jukebox karaoke live no_music video",
}
ATTRIBUTE_TYPES: dict[str, pa.DataType] = {
    **dict.fromkeys(_FLAGS.split(), pa.bool_()),
    **dict.fromkeys(_WORDS.split(), pa.string()),
    "RestaurantsPriceRange2": pa.int32(),
    **{f"{name}_{key}": pa.bool_() for name, keys in NESTED.items() for key in keys.split()},
}

# In the releases up to 2016. Others, such as "Wi-Fi" and "Has TV", differ only in case, spaces and punctuation.
_FORMER_NAMES = {
    "Accepts Credit Cards": "BusinessAcceptsCreditCards",
    "Attire": "RestaurantsAttire",
    "Delivery": "RestaurantsDelivery",
    "Good For": "GoodForMeal",
    "Good For Groups": "RestaurantsGoodForGroups",
    "Hair Types Specialized In": "HairSpecializesIn",
    "Order at Counter": "RestaurantsCounterService",
    "Parking": "BusinessParking",
    "Price Range": "RestaurantsPriceRange2",
    "Take-out": "RestaurantsTakeOut",
    "Takes Reservations": "RestaurantsReservations",
    "Waiter Service": "RestaurantsTableService",
}


def _fold(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


_USUAL_NAMES = {_fold(name): name for name in (*ATTRIBUTE_TYPES, *NESTED)}
_USUAL_NAMES |= {_fold(former): name for former, name in _FORMER_NAMES.items()}


def usual_name(name: str) -> str:
    """As the 2022 release spells it. An unknown name stays as it is."""
    return _USUAL_NAMES.get(_fold(name), name)


def column_for(name: str) -> str | None:
    usual = usual_name(name)
    return usual if usual in ATTRIBUTE_TYPES else None
