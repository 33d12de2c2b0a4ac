from dataclasses import dataclass

import pytest

from mstlink.corpora.records import Added, format_version, from_stored, stored_as, stored_fields


@stored_as("Old", second="b", first="a", extra=Added(2, "c"))
@dataclass
class Renamed:
    first: object
    second: object
    extra: object = None


def test_fields_are_stored_under_their_declared_names_and_order():
    assert list(stored_fields(Renamed(1, None)).items()) == [("b", None), ("a", 1)]
    assert from_stored(Renamed, {"a": 1, "b": 2}) == Renamed(1, 2)


def test_a_field_without_a_stored_name_is_refused():
    with pytest.raises(TypeError, match="extra"):
        stored_as("Old", first="a", second="b")(Renamed)


def test_only_an_added_field_that_is_set_raises_the_version():
    assert stored_fields(Renamed(1, 2, 0))["c"] == 0
    assert format_version(Renamed(1, {"inner": [Renamed(1, 2, False)]})) == 1
    assert format_version(Renamed(1, {"inner": [Renamed(1, 2, True)]})) == 2
