import pytest

from symbolic_nll.notes.reading.documents import DocumentError, load


def test_utf16_without_a_byte_order_mark_is_not_read_as_empty_notes(tmp_path):
    (path := tmp_path / "notes.md").write_text("$$1+1=3$$\n", "utf-16-le")
    with pytest.raises(DocumentError, match=r"notes\.md:1: not UTF-8"):
        load(path)
