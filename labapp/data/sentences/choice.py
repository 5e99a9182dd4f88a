"""What the student has chosen to do with a set of sentences."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field

from labapp.data.choice import DataChoice, Options
from labapp.data.sentences import tags
from labapp.data.sentences.sentences import Sentences
from labapp.data.split import SplitChoice
from labapp.data.tables.table import quoted
from labapp.engine.settings import Control
from labapp.errors import LabError


class SentenceChoice(DataChoice):
    kind: Literal["sentences"] = "sentences"
    word_column: str
    tag_column: str | None  # or, for whole texts, the label's
    entity: str | None = None  # the one type to tag, as 1 and 0; None tags them all
    vocabulary_size: Annotated[int, Control(suggestions=(100, 1000, 3000, 10_000, 30_000))] = Field(
        default=10_000,
        ge=3,
        le=200_000,
        description="The commonest training words get an index each. All others are “unknown”.",
    )
    word_shapes: Annotated[bool, Control()] = Field(
        default=True,
        description="Also tells the network whether each word has capitals, digits or only signs.",
    )
    name_list: Annotated[bool, Control()] = Field(
        default=False,
        title="List of names",
        description="A word's shape also says whether a list of English words has it as a likely "
        "name. That helps with names that training never met. It needs word shapes.",
    )
    recased: Annotated[float, Control(suggestions=(0, 0.1, 0.2, 0.5))] = Field(
        default=0,
        ge=0,
        le=1,
        title="Share in one case",
        description="Training sees this share of the sentences all in capitals or all in lower "
        "case, as headlines and messages are. It needs word shapes.",
    )

    @classmethod
    def proposed(cls, sentences: Sentences, target: str | None = None) -> Self:
        return cls(
            word_column=sentences.word_column,
            tag_column=sentences.tag_column,
            split=SplitChoice(held_out_from=sentences.test_from),
        ).with_columns(sentences, tags=target)

    def with_options(self, sentences: Sentences, options: Options) -> Self:
        words, *others = options.features or [""]
        if others or options.task == "regression":
            raise LabError(
                f"{sentences.name} holds sentences: one column of words predicts classes."
            )
        choice = self.with_columns(sentences, words, options.target)
        if options.entity:
            return choice.with_entity(
                sentences, None if options.entity == "all" else options.entity
            )
        return choice

    def described(self, sentences: Sentences) -> dict[str, Any]:
        return {
            "task": "tagging" if sentences.per_word else "classification",
            "words": len(sentences.words(self.word_column).cells),
            "word_column": self.word_column,
            "target": self.tag_column,
            "entity_types": self.entity_types(sentences),
        }

    def with_columns(
        self, sentences: Sentences, words: str | None = None, tags: str | None = None
    ) -> Self:
        """Each is a name or a position from 1. None keeps the column that is chosen."""
        words = sentences.table.column(words or self.word_column).name
        tags = sentences.table.column(tags).name if tags else self.tag_column
        entity = self.entity if tags == self.tag_column else None
        return self.changed(word_column=words, tag_column=tags, entity=entity)

    def entity_types(self, sentences: Sentences) -> tuple[str, ...]:
        """What `entity` can be. There are none unless the tags mark entities."""
        if not sentences.per_word or self.tag_column is None:
            return ()
        spellings = sentences.table.column(self.tag_column).spellings.tolist()
        return tags.Scheme.of(spellings).types if tags.marks_entities(spellings) else ()

    def with_entity(self, sentences: Sentences, entity: str | None) -> Self:
        if entity is None:
            return self.changed(entity=None)
        types = self.entity_types(sentences)
        for type in types:
            if type.casefold() == entity.casefold():
                return self.changed(entity=type)
        known = f"Its types are {quoted(types, 20)}." if types else "It marks no entities."
        raise LabError(f"{sentences.name} has no entity type {quoted([entity])}. {known}")


def columns_like(
    more: Sentences, source: Sentences, choice: SentenceChoice
) -> tuple[str, str | None]:
    """Which columns of another file stand for the chosen words and answers."""
    names = [column.name for column in more.table.columns]
    if more.per_word or source.per_word or not more.table.has_header:
        is_alike = names == [column.name for column in source.table.columns]
        is_alike &= (more.word_column, more.tag_column) == (source.word_column, source.tag_column)
        return (
            (choice.word_column, choice.tag_column)
            if is_alike
            else (more.word_column, more.tag_column)
        )
    by_name = {name.casefold(): name for name in names}
    return (
        by_name.get(choice.word_column.casefold(), more.word_column),
        by_name.get((choice.tag_column or "").casefold(), more.tag_column),
    )
