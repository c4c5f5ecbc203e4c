"""Keeps the credentials in URLs out of everything that is shown or stored."""

import re

# A password may hold a raw `@` or `/`, so a login reaches to the URL's last `@`.
_LOGIN = re.compile(r'(?<=://)(?:[^\s/:]*:(?:(?!://)\S)*|[^\s/"]*)@')
_SECRET_SETTING = re.compile(
    r"(?i)([?&;][\w-]*(?:password|passwd|pwd|secret|token|key|signature|sig)=)[^\s&;\"']+"
)


def redact(text: str) -> str:
    """Remove the login from each URL in a text, and mask the secrets in its query."""
    return _SECRET_SETTING.sub(r"\1REDACTED", _LOGIN.sub("", text))
