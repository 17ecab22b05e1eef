"""Other tools doing yelpfe's work, one script each. Where the work differs, the difference favours the peer."""
