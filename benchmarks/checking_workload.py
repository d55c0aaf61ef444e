"""What checking.py times: one question on each of some files of rows, in one process.

It prints each file's processor milliseconds a row, and a digest of the records, as JSON. It uses
only what every release has, so it also runs against an earlier checkout.
"""

import hashlib
import json
import sys
import time
from functools import partial

import xlcverify as xv

_QUESTIONS = {
    "unchecked": (partial(xv.explain, check=False), "unchecked"),
    "explain": (xv.explain, "certified"),
    "certify": (xv.certify, "certified"),
}


def main(question: str, model_file: str, *row_files: str) -> None:
    ask, verdict = _QUESTIONS[question]
    model = xv.load_model(model_file)
    milliseconds, digest = [], hashlib.sha256()
    for rows in row_files:
        start = time.process_time()
        results = ask(model, rows)
        milliseconds.append(1000 * (time.process_time() - start) / len(results))
        if any(result.verdict != verdict for result in results):
            raise SystemExit(f"a row is not {verdict}")
        digest.update(json.dumps([result.to_dict() for result in results]).encode())
    print(json.dumps([*milliseconds, digest.hexdigest()]))


if __name__ == "__main__":
    main(*sys.argv[1:])
