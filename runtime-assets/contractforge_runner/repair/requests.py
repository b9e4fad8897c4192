"""A deployed job's requests for repairs. They are objects in S3, which it takes a grant of its own to write."""

import json
import re

from ..engine.documents import Json
from ..engine.storage import Storage
from ..errors import ContractForgeError
from ..host import Host
from ..plan.binding import bind
from ..plan.job import JobPlan
from ..plan.repair import REPAIR_ARGUMENT, REQUESTS_FOLDER, RepairRequest


class Mailbox:
    def __init__(self, storage: Storage, plan: JobPlan, host: Host, name: str) -> None:
        if not re.fullmatch(r"[\w-]+", name):
            raise ContractForgeError(f"{REPAIR_ARGUMENT} is not the name of a request. Use the `repair` command.")
        folder = host.storage_uri(bind(plan, host.deploy_values)["repair"]["location"])
        self._storage = storage
        self._stem = f"{folder}/{REQUESTS_FOLDER}/{name}"

    def take(self) -> RepairRequest:
        """The request is deleted at once: it may name personal values, and must not be carried out twice."""
        content = self._storage.read(f"{self._stem}.json")
        if content is None:
            raise ContractForgeError(f"There is no request {self._stem}.json. Ask again with the `repair` command.")
        self._storage.delete(f"{self._stem}.json")
        request: RepairRequest = json.loads(content)
        return request

    def answer(self, run: Json) -> None:
        """Leave the run's row for whoever asked, who may have no right to query the evidence."""
        self._storage.write(f"{self._stem}.outcome.json", json.dumps(run).encode())
