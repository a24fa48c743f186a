"""Other projects' sample files, which their licences keep out of this repository."""

import os
from pathlib import Path

SAMPLE_DATA = Path(os.environ.get("RCC_TEST_DATA") or Path(__file__).parents[3] / "shared" / "data")
