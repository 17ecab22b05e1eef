"""Invented reviews and businesses in Yelp's 2022 layout, with patterns planted for models to find.

- Wording follows the stars, with noise and negations. Dishes follow the kind of business.
- The vocabulary has a long tail, which keeps growing with the number of reviews.
- Opening hours and attributes follow the kind of business.
- Users mostly stay in a home city, and favour one kind of business in their visits and their stars.
"""

from yelpfe.synthetic.dataset import Generated, generate

__all__ = ["Generated", "generate"]
