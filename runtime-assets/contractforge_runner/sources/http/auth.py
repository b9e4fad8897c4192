"""The Authorization headers that have to be computed. Bearer tokens and API keys are plain headers in the plan."""

from base64 import b64encode
from io import BytesIO
from urllib.parse import urlencode

from ...errors import SourceError
from ...plan.http import AuthPlan, OAuth
from ...secrets import Secrets
from . import exact_json
from .client import Client, Request, SizeLimit
from .guard import address_of

_TOKEN_RESPONSE = SizeLimit(1 << 20, "the 1 MiB limit on a token response")


def authorization(auth: AuthPlan, secrets: Secrets, client: Client) -> str:
    if auth["type"] == "basic":
        pair = f"{secrets.resolve(auth['username'])}:{secrets.resolve(auth['password'])}"
        return f"Basic {secrets.hide(b64encode(pair.encode()).decode())}"
    return f"Bearer {secrets.hide(_access_token(auth, secrets, client))}"


def _access_token(auth: OAuth, secrets: Secrets, client: Client) -> str:
    url = secrets.resolve(auth["tokenUrl"])
    form = urlencode({name: secrets.resolve(value) for name, value in auth["form"].items()})
    headers = {"Content-Type": "application/x-www-form-urlencoded", "Accept": "application/json"}
    body = BytesIO()
    client.fetch(Request("POST", url, headers, form.encode()), body, _TOKEN_RESPONSE)
    try:
        token = exact_json.loads(body.getvalue().decode())["access_token"]
    except (ValueError, TypeError, KeyError):
        token = None
    if not token or not isinstance(token, str):
        raise SourceError(f"{address_of(url)} answered without an access_token. Check auth.token_url and the client.")
    return token
