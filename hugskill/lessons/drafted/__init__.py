"""The proof of lessons that a model has drafted. They are found in the Cases by their quotes."""
