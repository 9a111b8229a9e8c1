"""The quick ways through a long file give what the plain ways do, errors included."""

import random

import pytest
from attrs import evolve

from weakestlink.reading.files import delimited, read_sheet
from weakestlink.reading.options import Options
from weakestlink.reading.table import Table
from weakestlink.reading.values import columns, plain

USUAL = [
    ["1", "-20", "0", "-0", "123456789012345"],
    ["1.5", "-0.125", "2.250", "7", "0.1", "99999.9999999999", "1e-04"],
    ["1.250", "3.100", "800"],
    ["10.2020", "11.2021"],
    ["a", "b", "k3", "Léon"],
    ['"a"', '"b, c"', '"1.5"'],
]
ODD = [
    *("", "NA", ".", "None", "#DIV/0!", "-", "1.", ".5", "+1", "1.2.3", "007", "01.2020", "00.5"),
    *("1e400", "1E5", "inf", "9007199254740993", "0.12345678901234567", "1234.567", "5%", "\uff11"),
    *(" 1", "1 ", "\t", "A", "a ", "x", "y", "2020-01-02", "1,2", "1\r", "1\n", "1\0"),
    *('""', '"1,5"', '"a""b"', '"a\nb"', '"a" ', '"a"b', 'a"b', '"'),
]


def outcome(file, wish):
    try:
        sheet = read_sheet(str(file), ["y"], Options())
        table, found = Table(sheet, Options()), [sheet.notes, sheet.column(0), sheet.column(1)]
        table = table.with_target(1, None)[0]
        parsed = table.read(0, wish)
    except ValueError as error:
        return str(error)
    cells = parsed.values
    arrays = [cells.values.tobytes(), cells.missing.tolist(), table.rows.tolist()]
    return [*found, *arrays, repr(evolve(parsed, values=evolve(cells, values=0, missing=0)))]


@pytest.mark.parametrize("seed", range(4))
def test_quick_and_plain_readings_agree(seed, tmp_path, monkeypatch):
    rng, file, n_read = random.Random(seed), tmp_path / "rows.csv", 0
    monkeypatch.setattr(delimited, "BLOCK_SIZE", 100)
    for _ in range(100):
        cells = rng.choices(rng.sample(pool := rng.choice(USUAL), rng.randint(1, len(pool))), k=90)
        rows = [f"{cell},{rng.choice(['p', 'q', 'q', 'NA'])}" for cell in cells]
        for at in rng.sample(range(90), rng.randrange(3)):
            rows[at] = rng.choice([*(f"{cell},p" for cell in ODD), "", ",", "x,y", "1,"])
        end, wish = rng.choice(["\n", "\r\n"]), rng.choice([None, None, "number", "category"])
        file.write_bytes((end.join(["x,y", *rows]) + rng.choice([end, ""])).encode())
        with monkeypatch.context() as patch:
            patch.setattr(columns, "_FIRST", 0)
            expected = outcome(file, wish)
        with monkeypatch.context() as patch:
            patch.setattr(delimited, "SCANNED_AFTER", 0)
            patch.setattr(plain, "FEWEST_ROWS", 0)
            patch.setattr(plain, "_START", 10)
            assert outcome(file, wish) == expected, rows
        n_read += isinstance(expected, list)
    assert n_read > 30


def test_a_long_column_of_plain_numbers_is_typed_by_a_few_cells():
    cells, asked = [f"{at / 7:.4f}" for at in range(1000)] + ["NA", "-3", "1e-05"], []

    def typed(some):
        asked.extend(some)
        return columns.type_column("x", some, None, Options())

    parsed = plain.read_plain("\0".join(cells), len(cells), None, typed)
    assert asked == ["NA", "1e-05", "-3", "0.0000"]
    values = parsed.values.values[~parsed.missing]
    assert values.tolist() == [float(cell) for cell in cells if cell != "NA"]
