"""Whether an item bears on a prompt at all, and is not merely the best of a bad lot.

An item bears on a passage if it has a fair share of all that the passage says, and more than chance would give it.
"""

from collections.abc import Iterator, Mapping
from datetime import date
from math import log2, log10

from lorelog.projections.search.analysis import is_unspaced
from lorelog.projections.search.passages import FAILURE, PASTED, TYPED, Passage, passages
from lorelog.projections.search.postings import Postings
from lorelog.projections.search.query import Query, Vocabulary, Word, telling, understand
from lorelog.projections.search.scoring import Line, Match, Scorer, brevity
from lorelog.projections.search.terms import is_journal_key

COVER = 0.3  # of the passage's weight
LONE = 0.7  # what a word counts for if it is the only one in common
# In rare words: the least by kind of passage, what each doubling of their number adds, and what is always enough.
LEAST, PER_DOUBLING, ENOUGH = {TYPED: 0.4, FAILURE: 0.9, PASTED: 1.6}, 0.3, 3.0
FOLLOWER = 0.6  # once one item has what is needed, others need only this share of it
EVERYDAY_WORTH = 0.6
PASTED_WORTH = 0.4  # of a score, so that hits for what was typed come first
SHORT_BYTES, LONG_BYTES = 200, 800

MAX_PASSAGES = 3  # that are searched for, within the few milliseconds that a hook has
MAX_WORDS = 12
POOL = 20  # candidates of each scope, shared among the passages


def bearing(
    prompt: str, scopes: Mapping[str, Postings], vocabulary: Vocabulary, today: date, weights: Mapping[str, float]
) -> Iterator[Match]:
    """The matches of items that bear on the prompt. An item may match several passages."""
    hopeful = _hopeful(prompt, vocabulary)
    for passage, words, needed in hopeful:
        if passage.kind == TYPED and len(words) <= MAX_WORDS:
            query = understand(b" ".join(passage.chunks).decode(), vocabulary, today, guessing=False)
        else:
            common = max(vocabulary.size / 50, 500)  # such words take longest to read, and tell least
            query = Query([word for word in words if 0 < word.items < common][:MAX_WORDS])
            if all(word.everyday for word in query.words):
                continue
        held = []
        for name, postings in scopes.items():
            scorer = Scorer(name, postings, query)
            best = scorer.best(POOL // max(len(hopeful), 2), weights)
            held.append((scorer, {line: _evidence(scorer, line, needed, today) for line in best}))
        if any(evidence >= needed for _, lines in held for evidence in lines.values()):
            for scorer, lines in held:
                for match in scorer.score([line for line in lines if lines[line] >= needed * FOLLOWER], spread=False):
                    match.share = PASTED_WORTH if passage.kind == PASTED else 1
                    yield match


def _hopeful(prompt: str, vocabulary: Vocabulary) -> list[tuple[Passage, list[Word], float]]:
    """The passages that an item is likeliest to bear on, each with its words and the evidence that it would need."""
    read = [(passage, telling(passage.chunks)) for passage in passages(prompt)]
    vocabulary.counts({term for _, terms in read for term in terms})
    # That the store lacks a word tells little in a small one, and in a large one that the subject is foreign.
    rare, foreign = vocabulary.rare_weight, min(0.45 * log10(vocabulary.size + 1), 1.5)
    hopeful = {}
    for place, (passage, terms) in enumerate(read):
        words = vocabulary.weigh(terms)
        known = [_worth(word) for word in words if word.items]
        # Most unknown pairs of an unspaced script only straddle two words.
        unknown = sum(_worth(word) / (4 if is_unspaced(word.term[0]) else 1) for word in words if not word.items)
        said = sum(known) + foreign * unknown
        least = LEAST[passage.kind] + PER_DOUBLING * log2(passage.rivals)
        needed = max(least * rare, min(COVER * said, ENOUGH * rare))
        if words and (sum(known) >= needed or place < 2):  # the first may yet match by a date or a related form
            rank = passage.kind == PASTED, place >= 2, -sum(known[:3]) / needed, place
            hopeful[rank] = passage, words, needed
    return [hopeful[rank] for rank in sorted(hopeful)[:MAX_PASSAGES]]


def _worth(word: Word) -> float:
    return word.weight * (EVERYDAY_WORTH if word.everyday else 1)


def _evidence(scorer: Scorer, line: Line, needed: float, today: date) -> float:
    """How much of a passage a line has. A long one has more words by chance, so they count for less."""
    held = scorer.held(line)
    if all(word.everyday for word in scorer.words):  # "how do I run the tests?", "what did we do yesterday?"
        has_all = len(held) == len(scorer.words) > 1 and line.size <= SHORT_BYTES
        then = scorer.is_dated(line) and is_journal_key(line.key) and date.fromtimestamp(line.time) < today
        return needed if has_all or then else 0
    if all(word.everyday for word, _ in held):
        return 0
    weight = sum(_worth(word) * share for word, share in held)
    return weight * min(brevity(line.size) / brevity(LONG_BYTES), 1) * (LONE if len(held) == 1 else 1)
