import pytest

import rankagg as ra


@pytest.fixture
def read(tmp_path):
    """Read text as a file with this name, and check that the accounts add up."""

    def read_text(text, name="votes.csv", **options):
        path = tmp_path / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return balanced(ra.read(path, **options))

    return read_text


def balanced(data):
    if book := data.source.get("accounting"):
        aside = book["set_aside"]
        assert book["counted"] == pytest.approx(data.weights.sum())
        assert book["counted"] + sum(e["ballots"] for e in aside) == pytest.approx(book["ballots"])
        assert book["rows_counted"] + sum(len(e["rows"]) for e in aside) == book["rows"]
    return data


def orders(profile):
    """{"a > b = c": voters}, with ties in alphabetical order."""
    found = {}
    for ranking, weight in zip(profile.rankings(), profile.weights, strict=True):
        text = " > ".join(" = ".join(sorted(group)) for group in ranking.groups)
        found[text] = found.get(text, 0) + weight
    return found


def values(profile):
    """Each stored ballot as {item: value}."""
    return [
        {item: value for item, value in zip(profile.items, row, strict=True) if value == value}
        for row in profile.table().tolist()
    ]
