"""Keeps the passwords in database and server addresses out of everything that is shown."""

import re
from urllib.parse import unquote

from encoders.errors import UsageError

_IN_ADDRESS = re.compile(r"(://[^\s:/@]*:)(\S+)(?=@)|(password=)([^\s&]+)", re.IGNORECASE)
_known: set[str] = set()


def guard(address: str, name: str) -> None:
    """Remember an address's password, so that `redact` also hides it where it is quoted alone."""
    if address.startswith(("sqlite:", "file:")):
        return
    credentials = address.partition("://")[2].rpartition("@")[0]
    # Libraries would take part of such a password for the host, and then print it.
    if ":" in credentials and re.search(r"[@/#?\s]", credentials):
        raise UsageError(f"{name}: percent-encode the password's @ / # ? or space (@ is %40)")
    for match in _IN_ADDRESS.finditer(address):
        password = match[2] or match[4]
        _known.update([password, unquote(password)])


def redact(text: str) -> str:
    text = _IN_ADDRESS.sub(lambda match: f"{match[1] or match[3]}***", text)
    for password in _known:
        text = re.sub(rf"(?<!\w){re.escape(password)}(?!\w)", "***", text)
    return text
