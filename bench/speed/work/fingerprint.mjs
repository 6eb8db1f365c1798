// Fingerprints the rows of fingerprint.py. With the argument "python", it gives the same hash.
import { fingerprint } from 'agent-inquest';

const rows = Array.from({ length: 1_000_000 }, (_, n) => ({
  id: n,
  name: `Customer ${n}`,
  email: `customer${n}@example.com`,
  city: ['Lisbon', 'Zürich', 'Oslo'][n % 3],
  balance: ((n * 7919) % 1_000_000) / 100 + 0.005,
  age: 18 + (n % 70),
  active: n % 2 === 0,
  note: n % 5 === 0 ? null : 'Prefers email',
}));
const start = performance.now();
const hash = fingerprint(rows, { compat: process.argv[2] });
console.log(JSON.stringify({ hash, seconds: (performance.now() - start) / 1000 }));
