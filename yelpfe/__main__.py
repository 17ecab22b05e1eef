"""`python -m yelpfe`."""

from yelpfe.cli import main

if __name__ == "__main__":
    main()
