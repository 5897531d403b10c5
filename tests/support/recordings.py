"""Read the recording in an exported file without a browser."""

import base64
import gzip
import json
import re


def read_recorded_runs(content):
    return json.loads(re.search(rb"^startPlayer\(document.body, (.*)\);$", content, re.M)[1])[
        "runs"
    ]


def decompress_parts(run):
    return b"".join(gzip.decompress(base64.b64decode(part)) for part in run["parts"])
