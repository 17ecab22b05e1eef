"""`report`: a store, its models and its results as one HTML page."""
