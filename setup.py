"""Compiles the hot modules with mypyc. With no C compiler, or TDS_PURE=1, they run as Python."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CCompilerError, ExecError, PlatformError

# mypyc makes a list of a generator expression, so no module that streams through one may be here.
HOT = [
    "syntax/forest",
    "syntax/markup",
    "syntax/node_table",
    "syntax/spelling",
    "conversion/adverbials",
    "conversion/appositions",
    "conversion/clauses",
    "conversion/lexicon",
    "conversion/questions",
    "conversion/roles",
    "conversion/converter",
    "conversion/heads",
    "conversion/junctions",
    "forest/packing",
    "conversion/partial_blocks",
    "conversion/phrases",
    "conversion/rules",
    "conversion/words",
    "ranking/decoding/chart",
    "ranking/decoding/grammar",
    "ranking/decoding/grammar_chart",
    "ranking/decoding/search",
    "formats/files",
    "formats/jsonl",
    "formats/whole_trees",
    "formats/kbest/builder",
    "formats/kbest/charniak",
    "formats/kbest/remarks",
    "syntax/block_tree",
    "conversion/mending",
    "conversion/single",
    "evaluation/metrics",
    "ranking/decoding/function_tags",
    "meaning/entities/mentions",
    "meaning/entities/names",
    "meaning/entities/resolution",
    "meaning/entities/variants",
    "meaning/propositions/circumstances",
    "meaning/propositions/clauses",
    "meaning/propositions/confidence",
    "meaning/propositions/control",
    "meaning/propositions/fillers",
    "meaning/propositions/frames",
    "meaning/propositions/gaps",
    "meaning/propositions/holding",
    "meaning/propositions/mood",
    "meaning/propositions/negation",
    "meaning/propositions/nouns",
    "meaning/propositions/statements",
    "meaning/propositions/wording",
    "text/cuts",
    "text/segmenter",
]


def extensions() -> list[Extension]:
    # An editable install stays Python, so that an edit takes effect.
    if os.environ.get("TDS_PURE") == "1" or "editable_wheel" in sys.argv:
        return []
    from mypyc.build import mypycify

    with tempfile.TemporaryDirectory() as folder:
        # mypyc checks whatever the package's __init__ imports. A first install has no libraries
        # yet, so no install looks at them.
        copy = shutil.copytree("shared/tds", Path(folder, "tds"))
        (copy / "__init__.py").write_text("")
        files = [str(copy / f"{name}.py") for name in HOT]
        flags = ["--config-file=", f"--cache-dir={folder}/cache"]
        flags += ["--ignore-missing-imports", "--no-site-packages"]
        return list(mypycify(flags + files, group_name="tds.compiled", debug_level="0"))


class AllOrNothing(build_ext):
    """The compiled modules need each other, so one failure drops them all."""

    def build_extension(self, ext: Extension) -> None:
        if sys.platform == "linux":  # Calls between the modules can then be inlined.
            ext.extra_compile_args = [
                *ext.extra_compile_args,
                "-fno-semantic-interposition",
                "-fno-plt",
            ]
        super().build_extension(ext)

    def run(self) -> None:
        try:
            super().run()
        except (CCompilerError, ExecError, PlatformError, OSError) as error:
            print(f"tds: not compiled, so conversion is slower: {error}", file=sys.stderr)
            for extension in self.extensions:
                Path(self.get_ext_fullpath(extension.name)).unlink(missing_ok=True)
            self.extensions = []


SERVICES = ["tds_services", *(f"tds_services.{name}" for name in find_packages("services"))]
setup(
    packages=find_packages("shared") + SERVICES,
    ext_modules=extensions(),
    cmdclass={"build_ext": AllOrNothing},
)
