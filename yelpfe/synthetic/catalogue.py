"""The cities and the kinds of business that the invented world is made of."""

from dataclasses import dataclass


@dataclass(frozen=True)
class City:
    spellings: tuple[str, ...]
    state: str
    first_postal_code: int
    latitude: float
    longitude: float


@dataclass(frozen=True)
class Kind:
    """A kind of business. `opens` and `closes` are typical hours of the day; 25 is one the next morning."""

    categories: tuple[str, ...]
    extra_categories: tuple[str, ...]
    signs: tuple[str, ...]
    offerings: tuple[str, ...]
    opens: float
    closes: float
    price_range: int
    round_the_clock_share: float = 0.0

    @property
    def is_restaurant(self) -> bool:
        return "Restaurants" in self.categories


CITIES = (
    City(("Philadelphia",), "PA", 19102, 39.95, -75.16),
    City(("Tampa",), "FL", 33602, 27.95, -82.46),
    City(("St. Louis", "Saint Louis"), "MO", 63101, 38.63, -90.25),
    City(("New Orleans",), "LA", 70112, 29.95, -90.08),
    City(("Tucson",), "AZ", 85701, 32.22, -110.93),
    City(("Cherry Hill",), "NJ", 8002, 39.93, -75.01),
)

KINDS = (
    Kind(
        categories=("Restaurants", "Pizza"),
        extra_categories=("Chicken Wings", "Sandwiches", "Salad", "Italian"),
        signs=("Pizza", "Pizzeria", "Slice Shop"),
        offerings=("pizza", "pepperoni pizza", "crust", "calzone", "garlic bread", "cheese slice", "stromboli"),
        opens=10.5,
        closes=23,
        price_range=1,
    ),
    Kind(
        categories=("Restaurants", "Burgers"),
        extra_categories=("Fast Food", "American (Traditional)", "Hot Dogs", "Diners"),
        signs=("Burgers", "Drive-In", "Burger Shack"),
        offerings=("burger", "cheeseburger", "milkshake", "bacon burger", "basket of fries", "hot dog", "coleslaw"),
        opens=9,
        closes=23.5,
        price_range=1,
        round_the_clock_share=0.1,
    ),
    Kind(
        categories=("Restaurants", "Italian"),
        extra_categories=("Wine Bars", "Seafood", "Desserts", "Caterers"),
        signs=("Trattoria", "Osteria", "Ristorante"),
        offerings=("pasta", "lasagna", "risotto", "gnocchi", "tiramisu", "ravioli", "bruschetta", "ragù"),
        opens=14,
        closes=22,
        price_range=2,
    ),
    Kind(
        categories=("Restaurants", "Steakhouses"),
        extra_categories=("Seafood", "American (New)", "Cocktail Bars", "Wine Bars"),
        signs=("Steakhouse", "Chophouse", "Grill"),
        offerings=("steak", "ribeye", "filet", "prime rib", "lobster", "baked potato", "crème brûlée", "sirloin"),
        opens=15.5,
        closes=22.5,
        price_range=3,
    ),
    Kind(
        categories=("Restaurants", "Cafes"),
        extra_categories=("Coffee & Tea", "Breakfast & Brunch", "Bakeries", "Food"),
        signs=("Café", "Coffee House", "Roasters"),
        offerings=("coffee", "latte", "croissant", "espresso", "bagel", "omelette", "muffin", "açaí bowl"),
        opens=7,
        closes=15,
        price_range=1,
    ),
    Kind(
        categories=("Restaurants", "Mexican"),
        extra_categories=("Tacos", "Tex-Mex", "Bars", "Food Trucks"),
        signs=("Taqueria", "Cantina", "Cocina"),
        offerings=("taco", "burrito", "guacamole", "salsa", "quesadilla", "enchilada", "jalapeño dip", "flan"),
        opens=11,
        closes=22,
        price_range=2,
    ),
    Kind(
        categories=("Restaurants", "Japanese"),
        extra_categories=("Sushi Bars", "Ramen", "Asian Fusion", "Noodles"),
        signs=("Sushi", "Ramen Bar", "Izakaya"),
        offerings=("sushi", "ramen", "sashimi", "miso soup", "tempura", "tuna roll", "salmon", "抹茶 ice cream"),
        opens=12,
        closes=22,
        price_range=2,
    ),
    Kind(
        categories=("Nightlife", "Bars"),
        extra_categories=("Pubs", "Beer, Wine & Spirits", "Music Venues", "Lounges"),
        signs=("Tavern", "Taproom", "Lounge"),
        offerings=("beer", "cocktail", "martini", "lager", "whiskey", "cider", "jukebox", "trivia night"),
        opens=16,
        closes=25.5,
        price_range=2,
    ),
    Kind(
        categories=("Beauty & Spas", "Hair Salons"),
        extra_categories=("Nail Salons", "Barbers", "Day Spas", "Skin Care"),
        signs=("Salon", "Hair Studio", "Spa"),
        offerings=("haircut", "manicure", "blowout", "color", "pedicure", "trim", "facial", "massage"),
        opens=9.5,
        closes=18.5,
        price_range=2,
    ),
    Kind(
        categories=("Automotive", "Auto Repair"),
        extra_categories=("Tires", "Oil Change Stations", "Towing", "Body Shops"),
        signs=("Garage", "Auto Care", "Motor Works"),
        offerings=("oil change", "brake job", "alignment", "inspection", "repair", "tire rotation", "estimate"),
        opens=8,
        closes=17.5,
        price_range=2,
        round_the_clock_share=0.04,
    ),
)
