"""Text is cut at exactly the last character that fits."""

from hypothesis import given
from hypothesis import strategies as st

from rcc.replies.sizes import cut_to_bytes, fit_notes, size_of

texts = st.text('aé語🚀"\n\x01', max_size=60)


@given(texts, st.integers(-5, 200))
def test_the_longest_start_that_fits_is_kept(text, room):
    starts = [text[:length] for length in range(len(text) + 1)]
    assert cut_to_bytes(text, room) == max((each for each in starts if size_of(each) <= room), default="")


@given(texts, st.integers(55, 200))
def test_notes_read_in_parts_are_whole_and_each_part_fits(notes, room):
    read, start = "", 0
    while start is not None:
        row = {"id": "a", "notes": notes}
        start = fit_notes(row, room, start)
        assert size_of(row) <= room
        assert ("notes_truncated" in row) == (start is not None)
        read += row.get("notes", "")
    assert read == notes
