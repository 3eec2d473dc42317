"""Messages in `.eml` and mbox files, as records."""

import email.policy
import re
from collections.abc import Iterator
from email.headerregistry import HeaderRegistry, UnstructuredHeader
from email.message import EmailMessage
from itertools import chain, pairwise
from typing import Any

from w3lib.encoding import resolve_encoding

from tds.core.errors import notice
from tds.core.limits import MAX_DOCUMENT_BYTES

from .files import InputPath, open_bytes, source_name
from .json_records import Fields

_SEPARATOR = re.compile(rb"From (?:\S.* \d?\d:\d\d.*|-?)\s*")
_HEADER = re.compile(rb">?From |[!-9;-~]+:")
_HISTORY = re.compile(
    r"^(?:[-_ ]*[-_]{3} ?(?:Original|Forwarded)\b|Begin forwarded message"
    r"|\*?From:\*? .*\n+(?:\*?To:.*\n+)?\*?(?:Sent|Date|Subject):"
    r"|On .*\d.*(?:\n.*)? wrote:\s*\n(?=[^>\s]))",
    re.MULTILINE | re.IGNORECASE,
)
_HEADERS = HeaderRegistry()
for _name in "from", "to":  # Real mail has addresses that their grammar forbids.
    _HEADERS.map_to_type(_name, UnstructuredHeader)  # type: ignore[arg-type]
_POLICY = email.policy.default.clone(header_factory=_HEADERS)


def _text(part: Any, encoding: str | None) -> str:
    """Of a message or a part. One that names no charset, or only ASCII, is in the file's."""
    if part.is_attachment() or part.get_content_maintype() == "message":
        return ""
    if part.is_multipart():
        own = filter(str.strip, (_text(each, encoding) for each in part.iter_parts()))
        return next(own, "") if part.get_content_subtype() == "alternative" else "\n\n".join(own)
    if part.get_content_type() not in ("text/plain", "text/html"):
        return ""
    named = part.get_content_charset("us-ascii").replace("windows-874", "cp874")
    charset = (named != "us-ascii" and resolve_encoding(named)) or encoding or "utf-8"
    text: str = part.get_payload(decode=True).decode(charset).replace("\r\n", "\n")
    if part.get_content_subtype() == "html":
        from .documents.html import mail_prose

        return mail_prose(text)
    return text.replace(" \n", "") if str(part.get_param("delsp")).lower() == "yes" else text


def _fields(message: EmailMessage, encoding: str | None) -> dict[str, str | None]:
    """An earlier message at its end gets the marks of a quoted one, since its *I* is another."""
    if earlier := _HISTORY.search(text := _text(message, encoding)):
        text = text[: earlier.start()] + re.sub("(?m)^(?=.)", "> ", text[earlier.start() :])
    date = getattr(message["date"], "datetime", None)
    own = {name: message[name] and str(message[name]) for name in ("from", "to", "subject")}
    return own | {"date": date and date.isoformat(" "), "text": text}


def _messages(path: InputPath) -> Iterator[tuple[int, bytes]]:
    """Each after its first line's number. One that is too large is cut a little past the limit."""
    held, first, is_mbox = bytearray(), 1, path.format == "mbox"
    with open_bytes(path) as file:
        lines = pairwise(chain(iter(lambda: file.readline(10**6), b""), [b""]))
        for number, (line, following) in enumerate(lines, 1):
            line = line if held else line.removeprefix(b"\xef\xbb\xbf")
            if is_mbox and _SEPARATOR.fullmatch(line) and _HEADER.match(following):
                yield from [(first, bytes(held))] if held else ()
                held, first = bytearray(), number
            elif len(held) <= MAX_DOCUMENT_BYTES and (held or line.strip()):
                held += line[1:] if is_mbox and re.match(rb">+From ", line) else line
    yield from [(first, bytes(held))] if held else ()


def mail_records(path: InputPath) -> Iterator[Fields]:
    """Each message's sender, recipients, subject, date and text. Attachments are not read."""
    attached = 0
    for line, data in _messages(path):
        fields: dict[str, str | None] | str
        try:
            message = email.message_from_bytes(data, policy=_POLICY)
            if len(data) > MAX_DOCUMENT_BYTES or not message.keys():
                raise ValueError(f"it has no header, or over {MAX_DOCUMENT_BYTES // 10**6} MB")
            attached += any(each.get_filename() or each.is_attachment() for each in message.walk())
            fields = _fields(message, path.encoding)
        except UnicodeDecodeError as error:
            fields = f"this message is not in {error.encoding}; name its own with --encoding"
        except Exception as error:  # The parsers of headers have no kind of their own.
            fields = f"this message cannot be read: {error}"
        yield line, fields
    if attached:
        notice(f"{source_name(path)}: the attachments of {attached:,} message(s) are left out")
