import pytest


@pytest.fixture
def halves(dataset, tmp_path):
    """The dataset as two folders whose reviews overlap by 200 and whose businesses overlap by 5."""
    folders = [tmp_path / "first", tmp_path / "second"]
    for file in dataset.iterdir():
        lines = file.read_bytes().splitlines(keepends=True)
        middle, overlap = len(lines) // 2, 200 if "review" in file.name else 5
        for folder, half in zip(folders, (lines[:middle], lines[middle - overlap :]), strict=True):
            folder.mkdir(exist_ok=True)
            (folder / file.name).write_bytes(b"".join(half))
    return folders
