import gzip
import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "scripts" / "build_wordnet_tables.py"

NOTICE = "  1 An invented notice.  \n  2   \n  3 Its end.  \n"
NOUNS = "dish n 2 1 ~ 2 0 01 02  \nfood n 2 0 2 1 01 03  \n"
SYNSETS = """\
01 06 n 01 dish 0 001 ~ 07 n 0000 | the wrong sense
02 13 n 01 dish 0 002 @ 01 n 0000 ~ 04 n 0000 | a root
03 13 n 02 food 0 solid_food 0 001 ~ 05 n 0000 | a root
04 13 n 02 pizza 0 Pizza_Pie 1 001 @ 02 n 0000 | a hyponym
05 13 n 01 meat 0 002 ~ 06 n 0000 %p 07 n 0000 | a hyponym
06 13 n 01 beef 0 000 | a hyponym's hyponym
07 06 n 01 bowl 0 000 | not food
"""


def build(wordnet, output):
    return subprocess.run([sys.executable, SCRIPT, wordnet, "-o", output], capture_output=True, text=True)


def test_tables_are_built_from_files_in_wordnets_format(tmp_path):
    for part in ("noun", "verb", "adj", "adv"):
        (tmp_path / f"index.{part}").write_text(NOTICE + NOUNS)
        (tmp_path / f"{part}.exc").write_text(f"{part}i {part}\n")
    (tmp_path / "data.noun").write_text(NOTICE + SYNSETS)

    tables = tmp_path / "tables"
    assert build(tmp_path, tables).returncode == 0
    assert (tables / "foods.txt").read_text() == "beef\nice cream\nicecream\nmeat\npizza\npizza pie\n"
    assert (tables / "LICENSE-WordNet.txt").read_text() == "An invented notice.\n\nIts end.\n"
    assert gzip.decompress((tables / "noun_lemmas.txt.gz").read_bytes()) == b"dish\nfood\n"
    assert gzip.decompress((tables / "verb_exceptions.txt.gz").read_bytes()) == b"verbi verb\n"


def test_a_folder_without_wordnet_is_one_clear_error(tmp_path):
    finished = build(tmp_path, tmp_path / "tables")
    assert finished.returncode == 2
    assert "index.verb is missing" in finished.stderr
