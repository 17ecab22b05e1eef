import random
import re

import numpy as np
import pytest

import yelpfe
from yelpfe.compiled import Scratch
from yelpfe.featurize import Featurizer
from yelpfe.text.lemmas import WORDNET
from yelpfe.text.settings import TextSettings
from yelpfe.text.strings import Strings

FOODS, LEFT_OUT = ((WORDNET / f"{name}.txt").read_text().splitlines() for name in ("foods", "not_food"))


@pytest.fixture
def foods_in():
    featurizer = Featurizer(TextSettings(food=True), Scratch())

    def find(texts):
        columns = featurizer.analyze(Strings.from_python(texts)).statistics()
        columns["food_words"].validate(full=True)
        found = columns["food_words"].to_pylist()
        assert columns["n_food_words"].dtype == np.int32
        assert columns["n_food_words"].tolist() == list(map(len, found))
        return found

    return find


@pytest.mark.parametrize(
    ("text", "foods"),
    [
        ("Pizza, TACOS, a burger; sushi/salad. Pizza!", ["pizza", "taco", "burger", "sushi", "salad", "pizza"]),
        ("tomatoes berries sandwiches loaves gateaux", ["tomato", "berry", "sandwich", "loaf", "gateau"]),
        ("cookies chips fries greens", ["cookie", "chip", "fries", "greens"]),
        ("ice cream, ice-cream, (Ice \t Creams)", ["ice cream"] * 3),
        ("chocolate chip cookies", ["chocolate chip cookie"]),
        ("chocolate chip pancakes", ["chocolate", "chip", "pancake"]),
        ("fish & chips, fish and bread", ["fish and chips", "fish", "bread"]),
        ("Shepherd’s pie, the chicken's skin, 'soup'", ["shepherd's pie", "chicken", "soup"]),
        ("jalapeños, CRÈME BRÛLÉE, cre\u0302pes", ["jalapeno", "creme brulee", "crepe"]),
        ("a side dish on a date: another round of specials, delicious", ["side dish"]),
        ("my dog ate a hot dog", ["hot dog"]),
        ("a sub-par sub", ["sub"]),
        ("hamster pizzazz pie_chart \ud800 🍕", []),
        ("", []),
    ],
)
def test_worked_examples(foods_in, text, foods):
    assert foods_in([text]) == [foods]


@pytest.mark.parametrize("gap", [", ", ",", ". ", "! ", "\n", " \r\n ", " - ", "--", " / ", " (", " 🍕 ", " the "])
def test_a_phrase_does_not_cross(foods_in, gap):
    assert foods_in([f"chicken{gap}salad", f"ice{gap}cream"]) == [["chicken", "salad"], []]


def test_a_phrase_does_not_cross_from_one_review_to_the_next(foods_in):
    assert foods_in(["ice", "", "cream", "chicken", "salad"]) == [[], [], [], ["chicken"], ["salad"]]
    assert foods_in([]) == []


def test_every_food_is_found_whole_unless_it_is_left_out(foods_in):
    kept = sorted(set(FOODS) - set(LEFT_OUT))
    assert len(kept) > 1800
    for food, (found,) in zip(kept, foods_in(kept), strict=True):
        assert food.replace("-", " ").removesuffix("s") == found.replace("-", " ").removesuffix("s")
    assert not any(foods_in(LEFT_OUT))


def test_longest_match_is_that_of_a_regular_expression(foods_in):
    dishes = ["chicken salad sandwich", "hot dog", "ice cream", "sweet potato", "fish and", "chocolate chip cookie"]
    words = " ".join([*dishes, "the sub par"]).split()
    entries = [entry for entry in {*FOODS, *LEFT_OUT} if set(entry.split()) <= set(words)]
    pattern = re.compile(rf"\b(?:{'|'.join(sorted(entries, key=len, reverse=True))})\b")
    draw = random.Random(0)

    def text(batch):
        vocabulary = [*words, f"new{batch}"]
        gaps = [" "] * 9 + [", ", ".", "\n"]
        return "".join(draw.choice(vocabulary) + draw.choice(gaps) for _ in range(draw.randrange(40)))

    for batch, size in enumerate([1, 3, 500, 20]):
        texts = [text(batch) for _ in range(size)]
        expected = [[entry for entry in pattern.findall(one) if entry not in LEFT_OUT] for one in texts]
        assert foods_in(texts) == expected


def test_a_store_has_the_same_foods_whatever_its_tokens(write_reviews, tmp_path):
    file = write_reviews(tmp_path / "in.json", ["Fish and chips, then Cookies", "Slow service"])
    options = {"token_pattern": "[A-Z]", "keep_case": True, "stop_words": "english"}
    reviews = yelpfe.extract(file, tmp_path / "store", food=True, **options).reviews().compute()
    assert list(map(list, reviews.food_words)) == [["fish and chips", "cookie"], []]
    assert list(reviews.n_food_words) == [2, 0]
