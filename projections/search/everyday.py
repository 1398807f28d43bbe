"""Words that alone say nothing of a subject. A small store cannot tell that they are common, so these lists do."""

from functools import cache

from Stemmer import Stemmer

from lorelog.projections.search import english
from lorelog.projections.search.analysis import is_filler, is_unspaced, terms

# The grammar of German, Dutch, French, Spanish, Portuguese and Italian, less what programmers use as names.
_LATIN = """aber auch auf aus bei das dass dem den der des die ein eine einem einen einer es fur ich im ist kann mir
nach nicht noch nur oder sich sie sind uber um und vom von wann wenn werden wie wir wird zu zum zur
aan als dat deze een het hoe ik maar naar niet ook voor wat wordt zijn
au avec ce ces cette dans de elle en est et il ils je la le les mais ne nous ou par pas pour quel quelle quels qui
sa se sont sur tu un une vous
al como con cual del el esta este hay las lo los mas mi muy para pero por que si una uno
ao da ela ele em na nao nos uma che della gli piu sono"""
_CYRILLIC = """без бы был быть вот все вы да для до его если есть же за из или их как когда ли мне можно мы на надо не
нет но он она они от по под при про так то только ты уже через что это"""
_KOREAN = "것은 나요 는데 니다 되는 세요 습니 어요 에는 에서 으로 입니 있는 주세 하고 하는 한다 합니 해요 해주"
_CHINESE = "的了是我你他她它们吗呢吧么这那个在和也都就请帮"

_STEMS = frozenset(Stemmer("english", 0).stemWords(f"{english.EVERYDAY} {_LATIN}".split()))


def is_everyday(term: str) -> bool:
    if term.isascii():
        return term in _STEMS or is_filler(term) or len(term) <= 1 + term.isdigit()
    if is_unspaced(term[0]):  # Japanese writes its grammar in hiragana
        return term in _KOREAN.split() or any(letter in _CHINESE or "ぁ" <= letter <= "ゖ" for letter in term)
    return len(term) == 1 or term in _cyrillic()


@cache
def _cyrillic() -> frozenset[str]:
    return frozenset(terms(_CYRILLIC))
