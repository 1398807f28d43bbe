"""Mask credentials in free text, and leave alone what merely names one."""

import re
from collections.abc import Callable, Iterable, Iterator

MASK = "[masked:"

Span = tuple[int, int, str]  # where a secret starts and ends, and its kind

# Tokens that their issuer marks: the kind, then text that each one holds, then its whole shape.
_TOKENS = (
    ("github-token", ("gh", "github_pat_"), r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}"),
    ("gitlab-token", ("gl",), r"gl(?:pat|dt|rt|ptt|cbt|oas)-[\w-]{20,}(?:\.\w\w\.\w{9,})?"),
    ("anthropic-key", ("sk-ant-",), r"sk-ant-[\w-]{20,}"),
    ("api-key", ("sk-",), r"sk-(?:proj|svcacct|admin|or|lf)-[\w-]{20,}|sk-[A-Za-z0-9]{20,}[\w-]*"),
    ("api-key", ("xai-", "gsk_", "pplx-", "r8_", "lin_api_"), r"(?:xai-|gsk_|pplx-|r8_|lin_api_)[A-Za-z0-9]{30,}"),
    ("stripe-key", ("k_live_", "k_test_", "whsec_"), r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}"),
    ("aws-key", ("AKIA", "ASIA"), r"A[KS]IA[A-Z0-9]{16}\b"),
    ("google-key", ("AIza", "GOCSPX-", "ya29."), r"AIza[\w-]{30,}|GOCSPX-[\w-]{20,}|ya29\.[\w.-]{20,}[\w-]"),
    ("slack-token", ("xox", "xapp-"), r"(?:xox[a-z]|xapp)-\d[\w-]{14,}"),
    ("webhook", ("hooks.slack",), r"(?<=hooks\.slack\.com/services/)T\w+/B\w+/\w{20,}"),
    ("webhook", ("/api/webhooks/",), r"(?<=/api/webhooks/)\d{15,}/[\w-]{40,}"),
    ("huggingface-token", ("hf_",), r"hf_[A-Za-z0-9]{30,}"),
    ("npm-token", ("npm_",), r"npm_[A-Za-z0-9]{30,}"),
    ("pypi-token", ("pypi-Ag",), r"pypi-Ag[\w-]{30,}"),
    ("sendgrid-key", ("SG.",), r"SG\.[\w-]{20,}\.[\w-]{20,}"),
    ("telegram-token", (":AA",), r"(?:bot)?\d{8,12}:AA[\w-]{30,}"),
    ("private-key", ("AGE-SECRET-KEY-",), r"AGE-SECRET-KEY-1[A-Z0-9]{40,}"),
    ("token", ("_v1_", "shp", "dapi", "sbp_"), r"(?:do[opr]_v1_|shp(?:at|ss|ca|pa)_|dapi|sbp_)[a-f0-9]{32,}"),
    ("token", ("hvs.", "dckr_", "sntry", "ATATT"), r"(?:hvs\.|dckr_pat_|sntry[su]_|ATATT)[\w=-]{24,}"),
    ("token", ("glsa_", "tskey-", "ntn_", "lsv2_"), r"(?:glsa_|tskey-[a-z]+-|ntn_|lsv2_)[\w-]{30,}"),
    ("api-key", ("sk-",), r"sk-(?=[\w-]{0,40}[A-Z])(?=[\w-]{0,40}[a-z])(?=[\w-]{0,40}\d)[\w-]{40,}"),
    ("token", ("sig=", "Signature="), r"(?:(?<=[?&]sig=)|(?<=[?&-]Signature=))[\w%+/=-]{20,}"),
    ("token", ("sessionid=", "SESSID="), r"(?:(?<=sessionid=)|(?<=SESSID=))[A-Za-z0-9]{20,}"),
    ("jwt", ("eyJ",), r"(?<![_-])eyJ[\w-]{8,}+\.[\w-]{2,}+\.[\w-]{8,}(?:\.[\w-]{16,})*"),
)
_TOKEN_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"

# A key whose end was cut off is still a key, so the body is told by its look and not by the closing line.
_KEY_BODY = r"(?:(?!-----)[\w\s+/=\\:,.>\"'#-])"
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:[\s>]|\\[nr])*+(?:Version|Comment): (?:(?!\\[nr]|-----)[^\n]){0,200}+(?=\n|\\[nr])){0,9}"
    rf"(?:(?>{_KEY_BODY}{{0,200}}?(?=[\w+/=]{{8}})){_KEY_BODY}*+-----END [A-Z0-9 ]{{0,40}}-----"
    r"|(?:(?:[\s>]|\\[nr])*+(?:[A-Za-z0-9+/=]{20,}|(?:Proc-Type|DEK-Info|Version): [\w,. -]+))+"
    r"(?:(?:\s|\\[nr])[A-Za-z0-9+/=]+(?=\n|\Z))?)"
)
_URL_PASSWORD = (
    r"://(?>\[masked:[a-z-]+\]|[^\s:/\"'`]{0,128}):(?!\d{1,5}[/?#,])(?!//)((?:(?!://)[^\s\"`]){1,256}?)"
    r"@(?=[\w\[${<.-]*+(?![^\s/?\"'`,]{0,64}@|/\w{1,64}@[\w.-]+[/:]))"
)
_URL_TOKEN = r"https?://([A-Za-z0-9_-]{20,256})@"
_HEADER = (
    r"(?i)\b(?:(?:bearer|authorization[\"']?[:=] ?[\"']?(?:basic|token|apikey)) +"
    r"|cookie: (?:[^\s;]{1,200}; ){0,9}[\w.-]{0,40}(?:session|sid)=)([\w.~+/=%-]{7,}[\w=])"
)
_FLAG = (
    r"(?:\bcurl\b[^\n]{0,300}? (?:-u|--user)[ =]?[\"']?[^\s:]{0,64}:|\b(?:mysql|mariadb)\w{0,9} [^\n]{0,200}?(?<= )-p"
    r"|\b(?:sshpass|(?:docker|podman|az) login[^\n]{0,200}?) -p ?|\bredis-cli[^\n]{0,200}? -a |(?i:identified by) ')"
    r"[\"']?([^\s\"'`]+)"
)
# A table's cell after one that only names a password. Types, tickets and paths lack a small letter or a digit.
_CELL = (
    r"\| {0,40}[*`]{0,2}(?:(?i:password)|[A-Z_]{1,40}_PASSWORD)[*`]{0,2} {0,40}\| {0,40}`?"
    r"((?=[^\s|]{0,64}[a-z])(?=[^\s|]{0,64}\d)[\w!@#$%^&*+=-]{6,64})`? {0,40}\|"
)
# The end of a name that holds a secret, and what joins it to its value. It is sought in lower case.
_NAME = (
    r"(?P<name>pass(?:word|wd|phrase|code|(?<![a-z]pass))|pwd?|secret(?:_key_base)?|token|key|credentials?"
    r"|auth(?<![a-z]auth))"
    r"(?P<join>(?:\\?[\"']\]?|\*\*|`)?(?:: ?(?:str|string|&str))?[ \t]{0,40}(?::=|=>|=(?!=)|[:：](?!:)(?:\*\*(?= ))?)"
    r"[ \t]{0,40}|(?: (?:for|of|on|to)(?: [\w.@-]{1,40}){1,3}?)? (?:is|was)(?: now)?:? |>| )"
)
_VALUE = (
    r"""[bru]?(\\?["'`])(?P<quoted>(?:\\.|[^\\\n]){0,%s}?)\1"""
    r"""|["']?(?P<bare>(?:(?![&;,][\w-]{1,40}=|</|\\n)[^\s"'`]){1,%s})"""
)
_NOT_A_VALUE = (
    r"(?i)\[masked:.*|<.*|\{.*|%[(s].*|%\w+%|#\{.*|\$[({].*|\W*"
    r"|(?-i:\$(?:[A-Z_0-9]+|[a-z_]+(?:[A-Z][a-z]+)*|env:\w+)(?:\W.*)?)"
    r"|.*(?:\.\.\.|…|xxxx|\*\*\*|your[_ -]|example(?![a-z]*\d)|placeholder|redacted|change[_-]?me|replace[_-]?me).*"
    r"|(?:~|\.{0,2})/(?-i:[a-z_.-]+)(?:/[\w.-]+)*|[a-z\d]+://.*|arn:.*|(?:env|vault|file):.*"
    r"|(?-i:[A-Z]+(?:_[A-Z]+\d?)+)|pass(?:word|wd)?|pwd?|secret|token|(?:api)?key"
    r"|(?:base|sha|md|argon|pbkdf|aes|utf|[hre]s|ed|oauth|x|u?int|[uiv])-?\d{1,5}(?:url|[a-z]{0,2})(?:-[a-z-]+)?"
    r"|1password|\d+-?(?:[smhd]|ms|min|bits?|bytes?|char\w*|digits?)|true|false|none|null|nil|undefined|yes|no|on|off"
    r"|str|string|text|bytes|bool|boolean|any|required|optional|empty|unset|hidden|hashed|bcrypt|unchanged|same|todo"
    r"|tbd|n/a|value"
)
# Unquoted, these are a call, an attribute, or the name of another secret.
_CODE = (
    r"[A-Za-z_][\w.:>?!-]*(?:[(\[<](?:[\w.,=:/$ -]*|.*[)\]>]))|[A-Za-z_]+\d?(?:(?:\??\.|::|->)[A-Za-z_]+\d?)+!?"
    r"|(?:[a-z]+_){0,4}(?:pass(?:word|wd)?|pwd?|secret|token|key)(?:_[a-z]+){0,3}\W*"
    r"|(?:[a-z]+-){1,4}(?:secret|credentials)|[a-z]+(?:[A-Z][a-z]+){0,3}(?:Password|Secret|Token|Key)\W*"
)
_VARIABLE = r"[a-z]+\d?(?:_[a-z]+\d?)+|[a-z]{1,5}"
_PLAIN_KEY = r"(?:cache|idempotency|primary|foreign|sort|partition|public|pub|object|s3|issue|page|next|design)[_ -]?$"
_SECRET_KEY = r"(?:api|access|secret|private|account|encryption|signing|license|master|auth|app)[_ -]?$"

_TOKEN_BYTES = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
_RUNS = bytes(120 if byte in _TOKEN_BYTES else 32 for byte in range(256))
_LONG_RUN = b"x" * 20


def mask(text: str) -> tuple[str, list[str]]:
    """The text with each secret replaced by `[masked:KIND]`, and the kind of each. Masking twice changes nothing."""
    kinds: list[str] = []
    while finders := _finders(text):
        before = len(kinds)
        for find in finders:
            text = _replace(text, find(text), kinds)
        if len(kinds) == before:
            break
    return text, kinds


def kinds_in(texts: Iterable[str]) -> tuple[str, ...]:
    """The kind of each secret that has been masked in these texts."""
    return tuple(kind for text in texts for kind in re.findall(r"\[masked:([a-z-]{1,20})\]", text))


def _finders(text: str) -> list[Callable[[str], Iterator[Span]]]:
    """The searches worth making. Most text needs none, and then no pattern is even compiled."""
    finders: list[Callable[[str], Iterator[Span]]] = []
    if text.encode("ascii", "replace").translate(_RUNS).find(_LONG_RUN) >= 0:
        finders.append(_tokens)
    if "-" in text and "PRIVATE KEY" in text:
        finders.insert(0, _private_keys)
    if "@" in text and "://" in text:
        finders.append(_urls)
    low = text.lower()
    if ("-" in text and (" -p" in text or " -u" in text or " -a " in text or " --user" in text)) or (
        "'" in text and "identified by" in low
    ):
        finders.append(_flags)
    if "|" in text and "password" in low:
        finders.append(_cells)
    if "auth" in low or "bearer " in low or "cookie: " in low:
        finders += _headers, _assignments
    elif "key" in low or "pass" in low or "token" in low or "secret" in low or "pw" in low or "credential" in low:
        finders.append(_assignments)
    return finders


def _replace(text: str, spans: Iterator[Span], kinds: list[str]) -> str:
    parts: list[str] = []
    done = 0
    for start, end, kind in spans:
        parts += text[done:start], f"{MASK}{kind}]"
        kinds.append(kind)
        done = end
    return "".join(parts) + text[done:]


def _private_keys(text: str) -> Iterator[Span]:
    for found in re.finditer(_PRIVATE_KEY, text):
        yield *found.span(), "private-key"


def _tokens(text: str) -> Iterator[Span]:
    spans = [
        (*found.span(), kind)
        for kind, cues, shape in _TOKENS
        if any(cue in text for cue in cues)
        for found in re.finditer(f"{_TOKEN_START}(?:{shape})", text, re.ASCII)
        if not re.search(r"[-_.][xX]{12,}$|EXAMPLE$|(?i:your[_-][a-z_-]{0,20}(?:key|token))", found[0][-64:])
    ]
    done = 0
    for start, end, kind in sorted(spans):
        if end > done:
            yield max(start, done), end, kind
            done = end


def _urls(text: str) -> Iterator[Span]:
    for found in re.finditer(f"{_URL_PASSWORD}|{_URL_TOKEN}", text):
        if found[1] and not _is_placeholder(found[1]):
            yield *found.span(1), "password"
        elif found[2] and _looks_random(found[2]):
            yield *found.span(2), "token"


def _headers(text: str) -> Iterator[Span]:
    for found in re.finditer(_HEADER, text, re.ASCII):
        if _looks_random(found[1]) and not _is_placeholder(found[1]):
            yield *found.span(1), "token"


def _flags(text: str) -> Iterator[Span]:
    for found in re.finditer(_FLAG, text):
        if not _is_placeholder(found[1]):
            yield *found.span(1), "password"


def _cells(text: str) -> Iterator[Span]:
    for found in re.finditer(_CELL, text):
        if not _is_placeholder(found[1]):
            yield *found.span(1), "password"


def _assignments(text: str) -> Iterator[Span]:
    """Values given to a name such as `password` or `api_key`: in code, settings, flags, markup or a sentence."""
    low, done = text.replace("İ", "I").lower(), 0  # the one letter that grows in lower case
    for name in re.finditer(_NAME, low):
        start, end = name.span()
        if start < done or not _may_hold_one(name, text):
            continue
        # Judging only the start of a value keeps the work linear where none of them is a secret.
        head = re.compile(_VALUE % (200, 200)).match(text, end)
        if head and (kind := _kind_of(name, head)):
            whole = re.compile(_VALUE % ("", "")).match(text, end) or head
            part = "bare" if whole["quoted"] is None else "quoted"
            done = whole.start(part) + len(_value(whole))
            yield whole.start(part), done, kind


def _may_hold_one(name: re.Match[str], text: str) -> bool:
    """A quick no for the usual case: a sentence that goes on with a plain word, or a key that is only a key."""
    start, end = name.span()
    before = name.string[max(0, start - 12) : start]
    if name["join"] == " " and not before.endswith(("-", "_")) and text[end : end + 12].partition(" ")[0].isalpha():
        return False
    return name["name"] != "key" or before.endswith(("_", "?", "&")) or bool(re.search(_SECRET_KEY, before))


def _value(found: re.Match[str]) -> str:
    return found["quoted"] if found["bare"] is None else found["bare"].rstrip(".,;:)]}\\")


def _kind_of(name: re.Match[str], found: re.Match[str]) -> str | None:
    """The kind of secret that a name is given, or None if the value is code, a placeholder or more of a sentence."""
    text, word, join, value = found.string, name["name"], name["join"], _value(found)
    before, quoted = name.string[max(0, name.start() - 40) : name.start()], found["bare"] is None
    variable = text[name.start() : name.end("name")].isupper()  # of the environment, and so given no code
    if not value or MASK in value or _is_placeholder(value) or (join == ">" and not text.startswith("</", found.end())):
        return None
    if not quoted and re.fullmatch(_CODE, found["bare"].rstrip(",;")):
        return None
    if not (quoted or variable) and "=" in join and re.fullmatch(_VARIABLE, value):
        return None
    flag = join == " " and bool(re.search(r"(?:^|\s)--[\w-]*$|\benv \w*$", before)) and not value.startswith("-")
    given = flag or not re.search(r"^ $| (?:is|was)\b", join)
    ends_line = text[found.end() : found.end() + 1] in ("", "\n", "\r")
    literal = given and (quoted or flag or join in ("=", ">") or ends_line)
    if word.startswith(("pass", "pw")):
        if word in ("pass", "pw") and not before.endswith(("_", "-", ".")) and not (given and _looks_random(value)):
            return None
        if literal:
            return "password" if len(value) >= 3 and not re.search(r"(?i)password.* | .*password", value) else None
        stated = _is_mixed(value) or (quoted and join != " " and " " not in value)
        return "password" if word != "pass" and stated else None
    if " " in value or re.search(_PLAIN_KEY, before):
        return None
    if word == "key" and not re.search(_SECRET_KEY, before):
        return "api-key" if given and len(value) >= 20 and _looks_random(value) else None
    literal = literal and word != "auth" and (quoted or variable or word == "secret")
    if (literal and (len(value) >= 12 or _is_mixed(value))) or (
        _looks_random(value) and (given or (join != " " and len(value) >= 12))
    ):
        return "api-key" if word == "key" else "token" if word in ("token", "auth") else "secret"
    return None


def _is_placeholder(value: str) -> bool:
    return bool(re.fullmatch(_NOT_A_VALUE, value[:200]))


def _is_mixed(value: str) -> bool:
    """Whether it has the letters with digits or signs that a word of a sentence lacks."""
    return len(value) >= 6 and bool(re.search(r"[A-Za-z]", value) and re.search(r"\d|[!@#$%^&*]\w", value))


def _looks_random(value: str) -> bool:
    return len(value) >= 8 and (_is_mixed(value) or len(re.findall(r"[a-z][A-Z]", value)) * 6 > len(value) >= 12)
