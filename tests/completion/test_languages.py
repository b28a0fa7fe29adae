import pytest

from completion.text.languages import id_for_file, language


@pytest.mark.parametrize(
    ("path", "expected"),
    [("a/b.py", "python"), ("Makefile", "makefile"), ("CMakeLists.txt", "cmake"), ("a.xyz", "")],
)
def test_a_files_name_tells_its_language(path, expected):
    assert id_for_file(path) == expected


def test_editors_own_names_are_understood():
    assert language("make") is language("makefile")
