"""Hide what would lead straight to a person. Names and stories in a text stay, and a quotation can be searched for."""

import re

SEARCHABLE = "Handles, e-mail addresses, phone numbers and links are masked, but a quotation can still be searched for."
UNMASKED = "The text is not masked. It can identify its writer, and others."

_MASKS = {
    "link": r"(?:\b[a-z]{3,6}://|\bwww\.)[^\s<>\"]*[^\s<>\".,;:!?)\]]"
    r"|(?<![\w@-])(?<!\w\.)(?:[\w-]{1,63}\.){1,5}(?:[a-z]{2,6}/[^\s<>\"]*[^\s<>\".,;:!?)\]]"
    r"|(?:com|org|net|edu|gov|io|uk|ca|au|de|info|blog|app|bsky\.social)\b(?![@.]\w))",
    "email": r"(?<![\w.+'@-])[\w.+'-]{1,64}@[\w-]+(?:\.[\w-]+)+",
    "handle": r"(?<!\w)(?:@(?:\w|\\_)+(?:[.@-]\w+)*|/?u(?:ser)?/(?:[\w-]|\\_)+)",
    "phone": r"(?<![\w$£€])(?<!\d[.,-])(?:\+ ?)?\(?\d"
    r"(?:(?:[ \xa0\u202f.()\u2010-\u2013-]{0,2}| [–-] )\d){6,14}(?!\w|,\d)",
}
_PRIVATE = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _MASKS.items()), re.IGNORECASE)
_YEAR = r"(?:19|20)\d\d"
_NO_PHONE = re.compile(rf"\(?({_YEAR}([-. ]\d\d?){{2}}|(\d\d?[-.]){{2}}{_YEAR}|{_YEAR} ?[-– ] ?{_YEAR})( \d\d?)?")


def masked(text: str) -> str:
    return _PRIVATE.sub(lambda match: match[0] if _NO_PHONE.fullmatch(match[0]) else f"[{match.lastgroup}]", text)
