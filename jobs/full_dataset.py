"""The whole dataset, from JSON Lines to two scored models.

Usage: python jobs/full_dataset.py DATA OUTPUT
"""

import argparse
import sys

import yelpfe


def study(data: str, output: str) -> None:
    store = yelpfe.extract(data, output)
    print(store)

    # Splitting by user scores each model on people it has never read.
    baseline = yelpfe.train(store, model="nb", name="naive-bayes", split="user")
    model = yelpfe.train(store, split="user")
    print(baseline, model, sep="\n")

    terms = yelpfe.terms(store, name=model.name, top=10)
    print("More stars:", ", ".join(term.term for term in terms if term.weight > 0))
    print("Fewer stars:", ", ".join(term.term for term in reversed(terms) if term.weight < 0))


def main() -> None:
    parser = argparse.ArgumentParser(description="Extract features from all the reviews, and train two models.")
    parser.add_argument("data", help="the folder of Yelp's JSON files, or the review file")
    parser.add_argument("output", help="the folder for the store")
    arguments = parser.parse_args()
    try:
        study(arguments.data, arguments.output)
    except yelpfe.YelpfeError as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
