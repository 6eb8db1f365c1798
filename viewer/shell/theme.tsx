import { type ReactNode, useLayoutEffect, useState } from 'react';

const KEY = 'inquest-theme';

/** A report may be opened where storage is forbidden. */
function storage(): Storage | undefined {
  try {
    return localStorage;
  } catch {
    return undefined;
  }
}

export function ThemeSwitch(): ReactNode {
  const [theme, setTheme] = useState(() => storage()?.getItem(KEY) ?? '');
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
    storage()?.setItem(KEY, theme);
  }, [theme]);
  return (
    <select aria-label="Theme" className="quiet" value={theme} onChange={({ target }) => setTheme(target.value)}>
      <option value="">Auto</option>
      <option value="light">Light</option>
      <option value="dark">Dark</option>
    </select>
  );
}
