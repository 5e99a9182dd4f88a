"""Sorts English words by how likely each is to be a person's name. It takes about half an hour.

pip install torch transformers wordfreq==3.1.1 better_profanity==0.7.0
python -m tests.tools.make_name_list
"""

import textwrap

import numpy as np
import torch
import wordfreq
from better_profanity import profanity
from transformers import AutoModelForTokenClassification, AutoTokenizer

from labapp.data.sentences.tokens import WORD_KINDS
from labapp.shipped import shipped
from tests.tools.make_people import SWEARING

MODEL = "dslim/bert-base-NER"
FRAMES = ("{}", "{} is well known .")  # no sentence of `people` has a say
POSSIBLE, LIKELY = 0.2, 0.8
AT_ONCE = 256
CREDIT = (
    "CC BY-SA 4.0. The words are from wordfreq 3.1.1, by Robyn Speer (2022), and from the US Social "
    "Security Administration's first names. wordfreq draws on Wikipedia, OpenSubtitles, Google Books "
    "Ngrams, the Leeds Internet Corpus, ParaCrawl and the freely available SUBTLEX lists of Marc "
    "Brysbaert and others. Swear words were dropped, and the rest were model-labelled by David "
    "Lim's bert-base-NER (MIT)."
)


def chances_of_a_person(words):
    tokeniser = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForTokenClassification.from_pretrained(MODEL, dtype=torch.bfloat16)
    person = [model.config.label2id[tag] for tag in ("B-PER", "I-PER")]
    words = sorted(words, key=lambda word: (len(tokeniser.tokenize(word.capitalize())), word))
    chances = np.zeros(len(words))
    for start in range(0, len(words), AT_ONCE):
        some = slice(start, start + AT_ONCE)
        for frame in FRAMES:
            texts = [frame.format(word.capitalize()) for word in words[some]]
            with torch.inference_mode():
                logits = model(**tokeniser(texts, padding=True, return_tensors="pt")).logits
            chances[some] += logits[:, 1].float().softmax(-1)[:, person].sum(-1).numpy()
    return dict(zip(words, chances / len(FRAMES), strict=True))


def kind_of(chance, is_first_name):
    if chance >= LIKELY:
        return "first name" if is_first_name else "surname"
    return "possible name" if chance >= POSSIBLE else "not a name"


def save(kinds):
    """The credit is in the file, so that it goes wherever the words go."""
    lines = [f'credit = "{CREDIT}"', "", "[words]"]
    for kind in WORD_KINDS:
        words = sorted(word for word in kinds if kinds[word] == kind)
        wrapped = textwrap.wrap(" ".join(words), 100, break_long_words=False)
        lines += [f"'{kind}' = '''", *wrapped, "'''"]
    path = shipped("sample_data", "text", "name-list.toml")
    path.write_text("\n".join(lines) + "\n", "utf-8", newline="\n")


if __name__ == "__main__":
    first_names = set(shipped("sample_data", "text", "first-names.txt").read_text("utf-8").split())
    words = first_names | set(filter(str.isalpha, wordfreq.iter_wordlist("en")))
    words -= {*map(str, profanity.CENSOR_WORDSET), *filter(SWEARING.search, words)}  # for exports
    chances = chances_of_a_person(words)
    save({word: kind_of(chance, word in first_names) for word, chance in chances.items()})
