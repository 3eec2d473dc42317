import json
import zipfile

import pytest

import tds


def edited(source, target, edit):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        header = json.loads(old.read("model.json"))
        edit(header)
        for name in old.namelist():
            new.writestr(name, json.dumps(header) if name == "model.json" else old.read(name))
    return target


def test_the_header_lists_the_components(corpus):
    header = json.loads(zipfile.ZipFile(corpus.model).read("model.json"))
    kinds = [header["components"][n]["kind"] for n in header["scorers"]["tuned"]["components"]]
    assert kinds == ["list features", "generative factors", "sparse features", "lstm"]


@pytest.mark.parametrize(
    "edit",
    [
        lambda header: header["components"][2].update(kind="oracle bones"),
        lambda header: header["scorers"]["tuned"]["weights"].update({"oracle bones": 1.0}),
    ],
)
def test_an_unknown_component_is_named(corpus, tmp_path, edit):
    with pytest.raises(tds.ModelError, match=r"later: .*'oracle bones'.*upgrade tds"):
        tds.load_model(edited(corpus.model, tmp_path / "later", edit))
