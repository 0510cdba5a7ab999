"""The factory station: it challenges a board, lists it and labels it."""
