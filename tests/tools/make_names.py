"""Write the `names` sample from the patterns and word lists in tests/tools/names/.

Run `python tests/tools/make_names.py` after changing a list.
"""

import random
from pathlib import Path

LISTS = Path(__file__).parent / "names"
SAMPLE = Path(__file__).parents[2] / "sample_data" / "names"
SIZES = {"train": 3500, "test": 800}
TAGS = {
    **dict.fromkeys(["first", "given", "surname", "full"], "PER"),
    **dict.fromkeys(["city", "country", "river", "site", "street"], "LOC"),
    **dict.fromkeys(["firm", "body", "club", "school"], "ORG"),
}
SHARE_WITHOUT_FULL_STOP = 0.12


def read_lines(name):
    lines = (LISTS / name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def read_slots(name):
    slots = {}
    for line in read_lines(name):
        if line.startswith("["):
            entries = slots[line.strip("[]")] = []
        else:
            entries += line.split(" | ")
    return slots


def share_of(part, entries):
    """Every fifth entry belongs to the test part, and the rest to the training part."""
    return [entry for i, entry in enumerate(entries) if (i % 5 == 4) == (part == "test")]


def patterns_of(part):
    return share_of(part, read_lines("patterns.txt"))


def slots_of(part):
    divided = read_slots("people.txt") | read_slots("places.txt")
    divided["clause"] = read_lines("clauses.txt")
    return read_slots("words.txt") | {slot: share_of(part, e) for slot, e in divided.items()}


def fill(pattern, slots, rng, drawn):
    """The pattern's (word, tag) pairs. `drawn` keeps a sentence from using a word twice."""
    pairs = []
    for token in pattern.split():
        if not token.startswith("{"):
            word, _, kind = token.partition("/")
            pairs.append((word, f"B-{kind}" if kind else "O"))
            continue
        slot = token.strip("{}")
        entry = rng.choice([entry for entry in slots[slot] if entry not in drawn])
        if "{" not in entry or slot == "clause":
            drawn.add(entry)
        filled = fill(entry, slots, rng, drawn)
        if slot in TAGS:  # the outermost slot wins: a city in a club's name is part of the club
            filled = [(w, f"{'I' if i else 'B'}-{TAGS[slot]}") for i, (w, _) in enumerate(filled)]
        pairs += filled
    return pairs


def make_sentence(pattern, slots, rng):
    words, tags = map(list, zip(*fill(pattern, slots, rng, set()), strict=True))
    for i, word in enumerate(words[:-1]):
        if word in ("a", "A") and words[i + 1][0].lower() in "aeiou":
            words[i] += "n"
    if pattern.startswith("{"):
        words[0] = words[0][0].upper() + words[0][1:]
    pairs = tuple(zip(words, tags, strict=True))
    drop_full_stop = words[-1] == "." and rng.random() < SHARE_WITHOUT_FULL_STOP
    return pairs[:-1] if drop_full_stop else pairs


def make_part(part):
    """The text of one part's file."""
    rng, slots = random.Random(part), slots_of(part)
    # A pattern that takes clauses has far more to give, so it is drawn more often.
    patterns = patterns_of(part)
    weights = [3 if "{clause}" in pattern else 1 for pattern in patterns]
    sentences = {}  # by their words, so that none comes twice, with or without its full stop
    while len(sentences) < SIZES[part]:
        sentence = make_sentence(rng.choices(patterns, weights)[0], slots, rng)
        words = tuple(word for word, _ in sentence if any(map(str.isalnum, word)))
        if len(words) >= 3 and len(sentence) <= 35:
            sentences.setdefault(words, sentence)
    return "\n".join("".join(f"{w} {tag}\n" for w, tag in s) for s in sentences.values())


if __name__ == "__main__":
    for part in SIZES:
        (SAMPLE / f"{part}.conll").write_text(make_part(part), encoding="utf-8", newline="\n")
