"""What the template language means, on strings, one feature at a time."""

from collections import Counter

from mstlink.features.templates import Template


def distance_bin(length):
    return str(length) if length <= 5 else "6-10" if length <= 10 else "11+"


def naive_features(texts, words, n, kind, h, m, third):
    """The features of a part. `words[attribute]` lists the values of words 1 to n."""

    def value(position, offset, attribute):
        if position is None:
            return "nobody"
        position += offset
        if 1 <= position <= n:
            return words[attribute][position - 1]
        return "before" if position < 0 else "root" if position == 0 else "after"

    origin = third if kind == "sibling" else h
    inside = range(min(origin, m) + 1, max(origin, m))
    positions = {"h": h, "m": m, "l": min(h, m), "r": max(h, m), "g": third}
    positions["s"] = None if third == h else third
    tags = [value(position, 0, "upos") for position in inside]
    positional = {
        "direction": m > origin,
        "length": distance_bin(abs(m - origin)),
        "distance": (m > origin, distance_bin(abs(m - origin))),
        "upward": h > third,
        "like_h": min(tags.count(value(origin, 0, "upos")), 2),
        "like_m": min(tags.count(value(m, 0, "upos")), 2),
        "marks": min(sum(value(position, 0, "mark") != 0 for position in inside), 2),
    }
    features = Counter()
    for text in texts:
        template = Template.parse(text)
        key = [text, *(positional[name] for name in template.positional_atoms)]
        between = [None]
        for atom in template.atoms:
            if atom.role == "each":
                between = [value(position, 0, atom.attribute) for position in inside]
            elif atom.role == "between":
                between = {value(position, 0, atom.attribute) for position in inside}
            else:
                key.append(value(positions[atom.role], atom.offset, atom.attribute))
        features.update((*key, item) for item in between)
    return features


def assert_same_features(listed, expected):
    """Checks that every two parts have the same dot product under hashed and named features."""
    assert len(listed) == len(expected) > 0
    for i in range(len(listed)):
        for j in range(i + 1):
            hashed = sum(value * listed[j][slot] for slot, value in listed[i].items())
            named = sum(value * expected[j][name] for name, value in expected[i].items())
            assert hashed == named, (i, j)


def as_counter(features):
    counter = Counter()
    for slot, value in features:
        counter[slot] += value
    return counter
