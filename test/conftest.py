import os
import subprocess
from pathlib import Path

import pytest
from pyspark.sql import SparkSession

from contractforge_local.session import start_spark
from contractforge_runner.writing import sizes
from harness import Lake


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    return SparkSession.getActiveSession() or start_spark(
        tmp_path_factory.mktemp("spark"), os.environ["CONTRACTFORGE_JARS"].split(os.pathsep)
    )


@pytest.fixture(scope="session")
def planner():
    command = ["node", str(Path(__file__).parent / "runtime" / "planner.js")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield process


@pytest.fixture
def lake(spark, planner, tmp_path):
    return Lake(spark, planner, tmp_path)


@pytest.fixture(params=["small", "large with few changes", "large with many changes"])
def any_size(request, monkeypatch):
    """Has a handful of rows take each of the ways in which a keyed write joins."""
    if request.param != "small":
        monkeypatch.setattr(sizes, "LARGE_TABLE", 0)
        monkeypatch.setattr(sizes, "SMALL_BATCH", 0)
        monkeypatch.setattr(sizes, "HIDDEN_SHARE", 0 if request.param.endswith("many changes") else 1000)
    if request.param.endswith("many changes"):
        monkeypatch.setattr(sizes, "FEW_KEYS", 0)
