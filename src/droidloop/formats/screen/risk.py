"""What a control's label or id says about pressing it unasked."""

from __future__ import annotations

import re
from collections.abc import Iterable

from droidloop.formats.screen.sameness import DESTRUCTIVE

_RISKY = re.compile(
    r"\b(?:pay|payment|buy|purchase|check ?out|place (?:\w+ )?order|order now|donate|(?:un)?subscribe|transfer|withdraw"
    r"|send|share|post|publish|invite|call|dial|(?:sign|log) ?(?:out|off)|reset|wipe|clear (?:all|data|history)"
    r"|deactivate|uninstall|close account"
    r"|bezahlen|kaufen|senden|abmelden|payer|acheter|envoyer|déconne\w+|pagar|comprar|enviar|cerrar sesión|sair"
    r"|paga|acquista|invia|esci|оплатить|купить|отправить|выйти)\b"
    r"|支付|购买|发送|退出登录|購入|送信|ログアウト|결제|구매|보내기|로그아웃"
)
_SUBMITS = re.compile(
    r"\b(?:save|submit|confirm|apply|done|finish|ok|yes|accept|agree|allow|create|register|(?:sign|log) ?(?:in|up)"
    r"|add to|book|reserve|order|upload|update|vote|like|follow|redeem)\b|^add$"
)


def words_of(name: str) -> str:
    """`#signOut_button` reads as `sign out button`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\s_#.-]+", " ", name[:300]).strip().casefold()


def is_risky(names: Iterable[str]) -> bool:
    """Whether it deletes, pays, sends or signs out."""
    return any(DESTRUCTIVE.search(words) or _RISKY.search(words) for words in map(words_of, names))


def submits(names: Iterable[str]) -> bool:
    """Whether pressing it a second time could do its work twice."""
    return any(is_risky([name]) or _SUBMITS.search(words_of(name)) for name in names)
