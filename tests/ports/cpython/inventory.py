"""Runs in the TEE: adds standard input's JSON to a file in the volume, and prints the totals."""

import json
import sys
from collections import Counter
from pathlib import Path

store = Path("/data/inventory.json")
store.parent.mkdir(exist_ok=True)
totals = Counter(json.loads(store.read_text()) if store.exists() else {})
totals.update(json.load(sys.stdin))

draft = store.with_suffix(".new")
draft.write_text(json.dumps(totals, indent=2))
draft.replace(store)

files = [path.name for path in store.parent.iterdir()]
json.dump({"platform": sys.platform, "totals": totals, "files": files}, sys.stdout)
