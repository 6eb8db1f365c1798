"""Hashes a million rows as a Python program would."""

import hashlib
import json
import time

CITIES = ["Lisbon", "Zürich", "Oslo"]

rows = [
    {
        "id": n,
        "name": f"Customer {n}",
        "email": f"customer{n}@example.com",
        "city": CITIES[n % 3],
        "balance": n * 7919 % 1_000_000 / 100 + 0.005,
        "age": 18 + n % 70,
        "active": n % 2 == 0,
        "note": None if n % 5 == 0 else "Prefers email",
    }
    for n in range(1_000_000)
]
start = time.perf_counter()
digest = hashlib.sha256(json.dumps(rows, sort_keys=True).encode()).hexdigest()
print(json.dumps({"hash": digest, "seconds": time.perf_counter() - start}))
