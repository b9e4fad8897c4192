"""Generated from lib/job-plan/redaction.ts by `npm run generate`. That file explains each field."""

# fmt: off
# ruff: noqa
from collections.abc import Mapping, Sequence
from typing import Any, Final, Literal, NotRequired, TypedDict, final


REDACTED: Final = "***REDACTED***"


SECRET_PATTERN: Final = "\\{\\{\\s*secret:((?:[^{}]|\\{\\{[^{}]*\\}\\})*)\\}\\}"


@final
class CredentialPattern(TypedDict):
    regex: str
    anyCase: bool


CREDENTIAL_PATTERNS: Final[Sequence[CredentialPattern]] = [{"regex": "()-----BEGIN [A-Z ]*PRIVATE KEY-----[\\s\\S]*?(?:-----END [A-Z ]*PRIVATE KEY-----|(?![\\s\\S]))", "anyCase": False}, {"regex": "()\\{\\{\\s*secret:((?:[^{}]|\\{\\{[^{}]*\\}\\})*)\\}\\}", "anyCase": True}, {"regex": "(\\bbearer +)[^\\s,;'\"]+", "anyCase": True}, {"regex": "(\\bBasic +)[^\\s,;'\"]+", "anyCase": False}, {"regex": "(://)[^/\\s:@]*:[^/\\s]*(?=@)", "anyCase": False}, {"regex": "([?&;](?:password|passwd|pwd|token|sig|signature|sas|secret|api_key|apikey|sharedaccesskey|code|x-amz-credential|x-goog-credential)=)[^\\s&;'\"]+", "anyCase": True}, {"regex": "((?:password|passwd|pwd|token|sig|signature|sas|secret|api_key|apikey|sharedaccesskey|credential|authorization|private[_-]key|passphrase|connection_string)[\"']? ?[=:] *)(?:\"[^\"\\n]*\"|'[^'\\n]*'|[^\\s,;&})\\]]+)", "anyCase": True}]
