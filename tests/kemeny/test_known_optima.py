"""Public benchmark files, at their known costs."""

import csv

import pytest

import rankagg as ra


@pytest.mark.parametrize(
    "family", ["00015-", "/IO/", "/MB/", "/SGB/", "00046-", "00011-0000000", "p40-01", "pal13"]
)
def test_files_are_proved_at_their_known_costs(data, family):
    with (data / "KEMENY.tsv").open() as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if family in row["file"]]
    assert rows
    for row in rows:
        best = ra.kemeny(ra.read(data / row["file"]), time_limit=None)
        assert best.optimal
        assert float(row["lower_bound"]) <= best.certificate.cost <= float(row["best_cost"])
        assert not row["lolib_value"] or best.certificate.cost == float(row["best_cost"])
