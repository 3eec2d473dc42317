"""Messages in `.eml` and mbox files, as records."""

import email.policy
import re
from collections.abc import Iterator
from email.message import EmailMessage
from itertools import chain

from tds.core.errors import notice
from tds.core.limits import MAX_DOCUMENT_BYTES

from .files import InputPath, open_bytes, source_name
from .json_records import Fields

_SEPARATOR = re.compile(rb"From \S.* \d?\d:\d\d.*\s*")
_HISTORY = re.compile(
    r"^(?:[-_ ]{4,}(?:Original|Forwarded)\b|Begin forwarded message|From: .*\n+(?:Sent|Date|To): )",
    re.MULTILINE | re.IGNORECASE,
)


def _fields(message: EmailMessage) -> dict[str, str | None]:
    """An earlier message at its end gets the marks of a quoted one, since its *I* is another."""
    body = message.get_body(("plain", "html"))
    text = body.get_content().replace("\r\n", "\n") if body else ""
    if body and not body.get_content_charset():
        text = body.get_payload(decode=True).decode(errors="replace").replace("\r\n", "\n")  # type: ignore[union-attr]
    if body and body.get_content_subtype() == "html":
        from .documents.markup import mail_prose

        text = mail_prose(text)
    if earlier := _HISTORY.search(text):
        text = text[: earlier.start()] + re.sub("(?m)^(?=.)", "> ", text[earlier.start() :])
    date = getattr(message["date"], "datetime", None)
    own = {name: message[name] and str(message[name]) for name in ("from", "to", "subject")}
    own = {
        name: v and v.encode(errors="surrogateescape").decode(errors="replace")
        for name, v in own.items()
    }
    return own | {"date": date and date.isoformat(" "), "text": text}


def mail_records(path: InputPath) -> Iterator[Fields]:
    """Each message's sender, recipients, subject, date and text. Attachments are not read."""
    held, first, size, attached = list[bytes](), 1, 0, 0
    with open_bytes(path) as file:
        for number, line in enumerate(chain(iter(lambda: file.readline(10**6), b""), [None]), 1):
            if line is None or (path.format == "mbox" and _SEPARATOR.fullmatch(line)):
                message = email.message_from_bytes(b"".join(held), policy=email.policy.default)
                attached += any(message.iter_attachments())
                try:
                    if size > MAX_DOCUMENT_BYTES or (held and not message.keys()):
                        raise ValueError(
                            f"it has no header, or over {MAX_DOCUMENT_BYTES // 10**6} MB"
                        )
                    yield from [(first, _fields(message))] if held else ()
                except (LookupError, ValueError) as error:
                    yield first, f"this message cannot be read: {error}"
                held, first, size = [], number, 0
            elif (size := size + len(line)) <= MAX_DOCUMENT_BYTES and (held or line.strip()):
                is_escaped = path.format == "mbox" and re.match(rb">+From ", line)
                held.append(
                    line[1:] if is_escaped else line if held else line.removeprefix(b"\xef\xbb\xbf")
                )
    if attached:
        notice(f"{source_name(path)}: the attachments of {attached:,} message(s) are left out")
