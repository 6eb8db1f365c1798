// Makes the README's picture: the demo's failed run in the viewer, with the model call that was rude selected.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { browse, inquest } from './browsing.mjs';

const folder = mkdtempSync(join(tmpdir(), 'inquest-screenshot-'));
try {
  const { run } = inquest(folder, 'demo');
  const { id } = inquest(folder, 'show', run).steps.findLast(({ model }) =>
    model?.choices[0]?.text.includes('complaining'),
  );
  await browse(
    folder,
    [],
    async (url, page) => {
      await page.goto(`${url}/runs/${run}?step=${id}`);
      await page.getByText('Prompt').first().waitFor();
      await page.getByText('Seal holds').waitFor();
      await page.screenshot({ path: join(import.meta.dirname, '../docs/viewer.png') });
    },
    { deviceScaleFactor: 1.5 },
  );
} finally {
  rmSync(folder, { recursive: true });
}
