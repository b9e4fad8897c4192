"""Runs a Node function from its published zip, under its role. The repository's AWS SDK stands in for the runtime's."""

import json
import subprocess
from io import BytesIO
from pathlib import Path
from tempfile import mkdtemp
from zipfile import ZipFile

from werkzeug import Request, Response

from .settings import SETTINGS, Json, client, role_name

_MODULES = Path(__file__).parents[3] / "node_modules"
_INVOKE = """
const [module, name] = process.argv[1].split('.');
require(`./${module}`)[name](JSON.parse(process.argv[2])).then((answer) => console.log(JSON.stringify(answer)));
"""

_functions: dict[str, Json] = {}


def name_of(properties: Json) -> str:
    """As an ARN ends."""
    return f"function:{properties['Handler'].rpartition('/')[2].replace('.', '-')}"


def deploy(properties: Json) -> None:
    _functions[name_of(properties)] = properties


def invoked_arn(request: Request) -> str:
    return request.path.split("/")[3]


def invoke(request: Request) -> Response:
    function = _functions[f"function:{invoked_arn(request).rpartition(':')[2]}"]
    folder = Path(mkdtemp(prefix="function-", dir=Path(SETTINGS["glue"]["folder"]).parent))
    code = client("s3").get_object(Bucket=function["Code"]["S3Bucket"], Key=function["Code"]["S3Key"])
    ZipFile(BytesIO(code["Body"].read())).extractall(folder)
    # Only the SDK, so that an import of any other package fails as it would on Lambda.
    (folder / "node_modules").mkdir()
    (folder / "node_modules" / "@aws-sdk").symlink_to(_MODULES / "@aws-sdk")
    environment = SETTINGS["glue"]["env"] | {"AWS_ACCESS_KEY_ID": role_name(function["Role"])}
    command = [SETTINGS["node"], "-e", _INVOKE, function["Handler"], request.get_data(as_text=True)]
    ended = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    (folder / "output.log").write_text(ended.stdout + ended.stderr)
    if ended.returncode:
        return Response(json.dumps({"errorMessage": ended.stderr}), headers={"X-Amz-Function-Error": "Unhandled"})
    return Response(ended.stdout.splitlines()[-1])
