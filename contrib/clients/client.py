"""Sends two posts and asks for tags for a draft.

TAGWEAVE_URL=http://127.0.0.1:8080 TAGWEAVE_API_KEY=... python3 client.py
"""

import json
import os
from datetime import UTC, datetime
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import Request, urlopen


def call(path: str, body: object = None) -> Any:
    headers = {"Authorization": f"Bearer {os.environ['TAGWEAVE_API_KEY']}", "Content-Type": "application/json"}
    data = None if body is None else json.dumps(body).encode()
    try:
        with urlopen(Request(os.environ["TAGWEAVE_URL"] + path, data, headers), timeout=10) as reply:
            return json.load(reply)
    except HTTPError as refusal:
        raise RuntimeError(json.load(refusal)["error"]["message"]) from refusal


now = datetime.now(UTC).isoformat()
posts = [
    {"id": "python-1", "user": "ada", "time": now, "text": "My first sourdough loaf #Baking"},
    {"id": "python-2", "user": "bo", "time": now, "text": "This loaf needs a hotter oven #Baking"},
]
# A bad event does not fail the request, so look at what was rejected.
if rejected := call("/v1/events", posts)["rejected"]:
    raise RuntimeError(rejected)

user = "cy"
suggested = call("/v1/suggestions", {"user": user, "text": "How long should a loaf rest?"})
recommended = call(f"/v1/users/{quote(user, safe='')}/recommendations?limit=5")
for ranked in (suggested, recommended):
    print([tag["tag"] for tag in ranked["tags"]])
