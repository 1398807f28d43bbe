"""Telling a note from what agents and models say when they have none: nothing, a refusal or an error."""

import re
from unicodedata import normalize

import msgspec

_NOTHING = (
    r"no ?reply|none(?: (?:yet|found|noted|identified|mentioned|so far|in this \w+))?|n a|null|empty|ok(?:ay)?|done"
    r"|(?:there (?:is|are|was|were) |i (?:found|have) )?(?:nothing|no (?:new |lasting |notable |significant )*"
    r"(?:decisions?|conventions?|fixes|(?:api )?findings|facts|notes|information|changes|updates|memories))"
    r"(?: (?:new|else|notable|lasting|important|useful|of|note|worth|to|was|were|made|found|or|and|decisions|fixes"
    r"|conventions|findings|remember\w*|sav\w+|stor\w+|record\w*|report\w*|keep\w*|add|flush|identified|mentioned"
    r"|discussed|here|in|from|this|the|since|last|session|conversation))*"
)
# Each is matched from the start of a line, where a note about an error would name its subject first.
_ERROR = (
    r"(?:(?:api|http|server|network|request|execution|stream|[a-z]+(?=error|exception)) ?)?(?:error|exception|fatal)"
    r"(?: code)?(?: ?[:(\[\]]|:? \d{3}\b[ :.-]*(?:$|\{|too many|internal|bad|service)|\W*$)"
    r"|(?:http\S* )?[45]\d\d:? (?:too many requests|internal server error|bad gateway|service unavailable|unauthorized"
    r"|forbidden|not found|overloaded|gateway time-?out|resource.exhausted)\W*(?:$|please|retry|try)"
    r"|(?:(?:your|the|api|daily|weekly|monthly|claude|ai|codex|gemini|grok|model|server|service|request|\d-hour) )*"
    r"(?:quota|(?:rate|usage|session|token|spending|context)?[ _-]?(?:limit|length)|resource|credits?|credit balance)"
    r"[ _](?:is |was |has been )?(?:exhausted|exceeded|reached|hit|too low)(?! (?:means|errors?|when|if|comes|is"
    r"|after)\b)|(?:the )?(?:(?:model|server|service|api|request|connection) )?(?:is )?(?:currently "
    r"|temporarily )?(?:overloaded|unavailable|timed out|refused|rate.limited|too many requests|internal server error"
    r"|unauthorized|(?:authentication|request) failed|not logged in|(?:invalid|incorrect|missing) api.key"
    r"|prompt is too long|insufficient.(?:quota|credits|balance)|something went wrong"
    r"|an? (?:\w+ )?error (?:has )?occurred)(?: ?[^\w\s]| while | please|$)"
    r"|(?:model \S+ not found|(?:the )?server had an error|request timed out after \S+(?: \w+)?\W*$|context deadline "
    r"exceeded\W*$|your (?:api key|session|token) has expired|upstream connect error or|failed to connect(?: to"
    r"(?: \S+){1,2})?\W*$)"
    r"|you(?:'ve| have|'re| are)? (?:hit|reached|exceeded|exhausted|out of|being rate.limited)\b"
    r"|(?:please )?(?:try again|retry) (?:later|in \d|at \d)|please (?:run /?|log ?in|sign in)(?:login|\W*$)"
    r"|(?:i'm|i am) (?:sorry|unable|not able)|sorry\b|i apologi[sz]e|i (?:can't|cannot) (?:help|assist|comply)"
    r"|as an ai\b|traceback \(most|[\[{\s]*\"(?:error|type\": ?\"error)|<!doctype|<html"
)


def key(text: str) -> str:
    """Equal for texts that differ only in case, spacing, emphasis and the punctuation of a sentence."""
    words = (word.strip("`*\"'“”,;:").rstrip(".!") for word in normalize("NFC", text).casefold().split())
    return " ".join(word.strip("`*") for word in words if word)


def says_nothing(text: str) -> bool:
    words = " ".join(re.findall(r"[^\W_]+", text[:300].lower()))
    return not words or bool(re.fullmatch(_NOTHING, words)) or text.lstrip("`*\"' ").startswith("NO_REPLY")


def is_error(text: str) -> bool:
    return bool(re.match(_ERROR, re.sub(r"^[^\w\[{<]*\[?(?=\w)", "", text[:300].lower().replace("’", "'"))))


def bare_answer(answer: str) -> str:
    """An answer without the model's thinking or a fence around the whole, and a JSON list of texts as bullets."""
    answer = answer.rpartition("</think>")[2].partition("<think>")[0].strip()
    first, _, rest = answer.partition("\n")
    fenced = first.strip() in ("```", "```markdown", "```md", "```text", "```json") and rest.count("```") <= 1
    answer = rest.replace("```", "").strip() if fenced else answer
    try:
        value = msgspec.json.decode(answer, type=list[str] | dict[str, list[str]])
    except (ValueError, RecursionError):
        return answer
    texts = value if isinstance(value, list) else [text for texts in value.values() for text in texts]
    return "\n".join(f"- {text}" for text in texts) or "NO_REPLY"
