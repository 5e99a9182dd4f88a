import gzip
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from labapp import limits
from labapp.data.tables import reading
from labapp.data.tables.ranking import rank_targets
from labapp.data.tables.reading import read_table, read_text
from labapp.data.tables.storage import pack, unpack
from labapp.errors import LabError

CLEAN = "espèce,mass,age\ncat,4.5,3\ndog,20.25,5\ncat,3.5,11\ndog,31.5,2\ncat,5.5,8\n"
CELLS = [line.split(",") for line in CLEAN.splitlines()]
HEADER, BODY = CLEAN.split("\n", 1)
SAVED_AS = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "runs of spaces": "  " + CLEAN.replace(",", "   "),
    "spaces after commas": CLEAN.replace(",", ", "),
    "doubled tab": CLEAN.replace(",", "\t").replace("3.5", "\t3.5"),
    "sep line": "sep=^\n" + CLEAN.replace(",", "^"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "CR CRLF": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.strip(),
    "DOS end mark": CLEAN + "\x1a",
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    **{code: CLEAN.encode(code) for code in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")},
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
}
SURROUNDED = {
    "title": "Pets of the street\n" + CLEAN,
    "padded title": "Pets,,\n,,\n" + CLEAN,
    "wide notes": "Source,the vet\nUpdated,2020-04-09\n\n" + CLEAN,
    "notes as wide as the table": "Made by,Class,7\n\n" + CLEAN,
    "title with commas": "Pets, 2020, north\n" + CLEAN,
    "title above spaces": "Pets of the street\n" + CLEAN.replace(",", " "),
    "footer with commas": CLEAN + "Source: vets, owners, shops, us\n",
    "comments": "# pets, weighed\n# in kg\n" + CLEAN,
    "units": f"{HEADER}\n,kg,years\n{BODY}",
    "dashes": f"{HEADER}\n,-,-\n{BODY}",
    "footer": CLEAN + "\nThe vet, April 2016\n",
    "padded footer": CLEAN + "Source: the vet,,\n",
    "total": CLEAN + "Total,65.25,29\n",
    "blank rows": CLEAN.replace("dog,31", ",,\n\ndog,31"),
    "repeated header": CLEAN.replace("dog,31", f"{HEADER}\ndog,31"),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_ways_of_saving_read_alike(read, grid, way):
    assert grid(read(SAVED_AS[way])) == CELLS


@pytest.mark.parametrize("way", SURROUNDED)
def test_the_table_is_found_and_a_note_says_what_was_skipped(read, grid, way):
    table = read(SURROUNDED[way])
    assert grid(table) == CELLS
    assert any("Skipped" in note for note in table.notes)
    assert grid(read(SURROUNDED[way], **table.options.model_dump())) == CELLS


def test_a_clean_file_has_no_notes(read):
    table = read(gzip.compress(CLEAN.encode()), "pets.csv.gz")
    assert (table.name, table.notes, table.has_header) == ("pets", (), True)


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        (BODY, ["column 1", "column 2", "column 3"], 5),
        ("1,2,3\n4,5,6\n", ["column 1", "column 2", "column 3"], 2),
        ("x,z\nw,z\nw,y\nx,y\n", ["column 1", "column 2"], 4),
        ("colour,size\nred,big\nblue,big\n", ["colour", "size"], 2),
        ("land,2019,2020\nPeru,1.5,2.5\nChad,3,4\n", ["land", "2019", "2020"], 2),
        ("dose,10,20\n1,1.5,2.5\n2,3,4\n", ["dose", "10", "20"], 2),
        ("0,1,2\n.5,.1,.9\n.2,.3,.4\n", ["0", "1", "2"], 2),
        (",mass\n0,4.5\n1,3.5\n", ["column 1", "mass"], 2),
        ('"a" "b"\n"1" 4.5 2\n"2" 3.5 7\n', ["column 1", "a", "b"], 2),
        ("a,a,a (2),a\n1,2,3,4\n", ["a", "a (3)", "a (2)", "a (4)"], 1),
        ("a,b,c\n1,,\n2,3,4\n5,,\n", ["a", "b", "c"], 3),
        ("pet,a,b\ncat,1,2\ndog,3,4\nfox,,\n", ["pet", "a", "b"], 3),
        ("pet,a,b\nfox,,\ncat,1,2\ndog,3,4\n", ["pet", "a", "b"], 3),
        ("By,us\npet,fur,size\ncat,red,big\ndog,red,big\n", ["pet", "fur", "size"], 2),
        ("a,b,c\nlow,NA,NA\n1,2,3\n4,5,6\n", ["a", "b", "c"], 3),
        ("#,pet\n1,cat\n2,dog\n", ["#", "pet"], 2),
        ("colour,n\n#f00,1\n#0f0,2\n", ["colour", "n"], 2),
        ("mass,age\n4.5,3\n", ["mass", "age"], 1),
        ("cat,4.5,3\n", ["column 1", "column 2", "column 3"], 1),
        ("body mass\n4.5\n", ["body mass"], 1),
        ("mass\n4,5\n3,25\n", ["mass"], 2),
        ("town\nNew York\nLima\nSan Juan\nHue, Vietnam\nOslo\n", ["town"], 5),
        ("4.5\n3.5\n", ["column 1"], 2),
        ("1,5;2,5\n3,5;4,5\n", ["column 1", "column 2"], 2),
        ("who, what\tn\nAl, Bo, Cy\t1\nDi, Ed\t2\n", ["who, what", "n"], 2),
        ('1.5  8\t"red van"\n2.5  6\t"old blue car"\n', ["column 1", "column 2", "column 3"], 2),
    ],
)
def test_layouts(read, text, names, rows):
    table = read(text)
    assert ([column.name for column in table.columns], table.rows) == (names, rows)


def test_quoted_cells(read, grid):
    table = read('a,b,c\n1,"x, ""y""",08123\n2,"two\r\nlines",5" nail\n')
    assert grid(table)[1:] == [["1", 'x, "y"', "08123"], ["2", "two\r\nlines", '5" nail']]


def test_short_rows_are_padded_with_a_note(read):
    table = read(CLEAN.replace("3.5,11", "3.5"))
    assert table.column("age").missing == 1
    assert "line 4" in table.notes[0]


def test_options_overrule_detection(read, grid):
    assert read(CLEAN, header_row=0).rows == 6
    assert grid(read(CLEAN, header_row=3))[0] == CELLS[2]
    assert len(read(CLEAN, separator="").columns) == 1
    assert read("имя,n\nкот,1\n".encode("cp1251"), encoding="cp1251").columns[0].name == "имя"


def test_an_accent_far_down_decides_the_encoding(read):
    table = read(("town,n\n" + "Oslo,1\n" * 40_000 + "Orléans,2\n").encode("cp1252"))
    assert table.column("town").labels == ("Orléans", "Oslo")


def test_pasted_cells(grid):
    assert grid(read_text(CLEAN.replace(",", "\t"), "pasted")) == CELLS


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("", {}, "empty"),
        (" \n,,\n", {}, "empty"),
        (HEADER, {}, "header but no rows"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), {}, "binary"),
        ("<!DOCTYPE html>\n<p>a,b</p>", {}, "web page"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], {}, "incomplete"),
        (CLEAN.replace("3.5", "3,5"), {}, "Line 4 .* 4 cells"),
        ("a,b\n1,5,2,5\n3,5,4,5\n1,5,7,5\n", {}, "Line 2 .* 4 cells"),
        (CLEAN.replace("dog,31", '"dog,31'), {}, "quote .* line 5"),
        (CLEAN.replace("3.5,", "").replace(",", "  "), {}, "Line 4 .* 2 cells"),
        (CLEAN, {"header_row": 40}, "Line 40"),
        (CLEAN.encode("cp1252"), {"encoding": "utf-8"}, "not utf-8"),
    ],
)
def test_refusals_name_the_cause(read, content, options, cause):
    with pytest.raises(LabError, match=cause):
        read(content, **options)


def test_paths_that_are_not_files(tmp_path):
    with pytest.raises(LabError, match="cannot be opened"):
        read_table(tmp_path / "gone.csv")
    with pytest.raises(LabError, match="not a file"):
        read_table(tmp_path)


def test_limits(read, monkeypatch):
    with pytest.raises(LabError, match="10,001 columns"):
        read(",".join(["1"] * 10_001))
    monkeypatch.setattr(limits, "memory_allowance", lambda: 20_000)
    with pytest.raises(LabError, match="memory"):
        read("1,2\n" * 1000)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 3000)
    with pytest.raises(LabError, match="unpacks to more"):
        read(gzip.compress(b"1,2\n" * 1000))
    monkeypatch.setattr(limits, "FILE_BYTES", 50)
    with pytest.raises(LabError, match="limit for a data file"):
        read(CLEAN)


def test_progress_rises_and_can_cancel(read, monkeypatch):
    shares = []
    monkeypatch.setattr(reading, "report_progress", shares.append)
    read(CLEAN)
    assert shares == sorted(shares) and 0.5 < shares[-1] <= 1

    def cancel(share):
        raise InterruptedError

    monkeypatch.setattr(reading, "report_progress", cancel)
    with pytest.raises(InterruptedError):
        read(gzip.compress(CLEAN.encode()))


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_the_shortcut_for_large_files_changes_nothing(read, grid, monkeypatch, ending):
    towns = ["Köln", '"Hue, Vietnam"', "", ' "say ""hi"""', "12345678", "123456789", " Oslo "]
    lines = [f"{i % 97},{towns[i % 7]},{i / 8}" for i in range(3000)]
    odd = ["a,b,c", ",,", "", '1,"two\nlines",2', "1,short", '1,5" nail,2', '1,6" and 7",2']
    for i, line in enumerate(odd):
        lines.insert(400 + 300 * i, line)
    text = ending.join(["a,b,c", *lines, "Total,,9", *[",,"] * 150])
    row_by_row = read(text)
    monkeypatch.setattr(reading, "MANY_CELLS", 0)
    monkeypatch.setattr("labapp.data.tables.layout.BLOCK_CELLS", 60)
    in_bulk = read(text)
    assert (in_bulk.rows, in_bulk.notes) == (3004, row_by_row.notes)
    assert grid(in_bulk) == grid(row_by_row)


def test_a_small_file_does_not_import_pandas(tmp_path):
    (tmp_path / "pets.csv").write_text(CLEAN, "utf-8")
    script = (
        "import sys; from labapp.data.tables import advice, reading, storage;"
        "storage.unpack(*storage.pack(reading.read_table(sys.argv[1])));"
        "sys.exit('pandas' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script, tmp_path / "pets.csv"]).returncode == 0


PIECES = [*',,;\t "\n\n\r#.-é\0', "1", "2020", "1,234", "a", "NA", "1/2/2020", "9:30", "1e999"]


@settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=300,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.binary() | st.lists(st.sampled_from(PIECES), min_size=8).map("".join))
@example(b"PK\x03\x04")
@example(b"\xd0\xcf\x11\xe0")
@example(b"\x1f\x8b")
def test_any_bytes_give_a_table_or_a_message(read, grid, content):
    try:
        table = read(content)
    except LabError as error:
        assert len(str(error).splitlines()) == 1
    else:
        assert table.rows and rank_targets(table).columns[0] in table.columns
        assert grid(unpack(*pack(table))) == grid(table)
