"""The programs that people save documents with."""

import subprocess
import tempfile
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
