"""Places for a user, and places like a place, from the user-by-business matrix of stars."""
