from mstlink.corpora.arrays import Array, Ints

def line_end(text: bytes, start: int) -> int: ...
def write_spacing(
    original: bytes,
    starts: Ints,
    ends: Ints,
    is_joined: Array,
    paragraphs: Ints,
    documents: Ints,
    document_bounds: Ints,
) -> tuple[bytes, Ints]: ...
