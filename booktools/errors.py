"""The one exception that the book's tools raise."""


class BookError(Exception):
    """A fault in the book's sources; the message names the file."""
