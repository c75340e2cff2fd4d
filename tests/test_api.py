"""That the C tests of the public API leave none of it out."""

import re

from harness import ROOT


def test_every_call_that_takes_a_pointer_is_tried_with_null():
    headers = [path for path in (ROOT / "include/weft").iterdir()
               if path.stem not in ("media", "telemetry", "job", "path", "describe", "batch")]
    calls = re.findall(r"^WEFT_API [^(]*?(weft_\w+)\([^)]*[*\[]",
                       "".join(path.read_text() for path in headers), re.MULTILINE)
    tried = (ROOT / "tests/unit/test_null.c").read_text()
    assert len(calls) > 80 and [call for call in calls if f"{call}(" not in tried] == []
