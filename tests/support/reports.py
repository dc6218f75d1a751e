"""Reading a report as its reader would."""

from markupsafe import Markup


def text_of(html):
    """Return the words of a report's body."""
    return Markup(html.partition("<body>")[2]).striptags()


def rows_of(html):
    """Return the words of each of a report's rows."""
    return [Markup(f"<a{row}").striptags() for row in html.split("<article")[1:]]
