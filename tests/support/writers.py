"""The programs that people save documents with."""

import subprocess
import tempfile
import zipfile
from pathlib import Path

from support.processes import program


def pandoc(source, target):
    subprocess.run([program("pandoc"), source, "-o", target], check=True)


def libreoffice(source, to, *flags):
    """Writes beside the source."""
    with tempfile.TemporaryDirectory() as profile:
        how = f"-env:UserInstallation=file://{profile}", "--headless", *flags, "--convert-to", to
        command = program("soffice"), *how, "--outdir", Path(source).resolve().parent, source
        subprocess.run(command, check=True, capture_output=True)


def pdf(*pages, rotate=0, font="Helvetica", filter=b""):
    """`a.pdf`, from each page's stream. PDFium needs no table of the objects' places."""
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    fonts = f"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/{font}>>>>>>"
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", f"<</Count {len(pages)}/Kids[{kids}]>>".encode()]
    for page in (each if filter else each.encode() for each in pages):
        own = f"/MediaBox[0 0 612 792]/Rotate {rotate}{fonts}/Contents {len(objects) + 2} 0 R"
        objects.append(f"<</Type/Page/Parent 2 0 R{own}>>".encode())
        objects.append(b"<</Length %d%s>>stream\n%s\nendstream" % (len(page), filter, page))
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % each for each in enumerate(objects, 1))
    Path("a.pdf").write_bytes(b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R>>\n%%EOF\n")
    return "a.pdf"


def docx(body, styles=""):
    """`a.docx`, from its paragraphs' XML."""
    names = 'xmlns:w="urn:w" xmlns:m="urn:m"'
    with zipfile.ZipFile("a.docx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", f"<w:document {names}>{body}</w:document>")
        archive.writestr("word/styles.xml", f"<w:styles {names}>{styles}</w:styles>")
    return "a.docx"
