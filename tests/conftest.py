import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data_folder():
    if not os.environ.get("TRUSTGRAPH_DATA"):
        pytest.skip("TRUSTGRAPH_DATA doesn't name the folder of public data sets")
    return Path(os.environ["TRUSTGRAPH_DATA"]).resolve()
