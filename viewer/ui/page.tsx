import { Fragment, type ReactNode, useEffect } from 'react';
import { Link, NavLink, useNavigationType } from 'react-router';
import { report } from '../api.ts';

interface PageProps {
  title: string;
  /** Beside the title, such as a badge. */
  mark?: ReactNode;
  /** One line under it. */
  about?: ReactNode;
  /** The pages above this one. */
  crumbs?: { to: string; label: string }[];
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, mark, about, crumbs = [], actions, children }: PageProps): ReactNode {
  const isArrival = useNavigationType() === 'PUSH';
  useEffect(() => {
    document.title = `${title} · Inquest`;
  }, [title]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: only on arriving, so that a keyboard starts at the new page.
  useEffect(() => {
    if (!isArrival) return;
    scrollTo(0, 0);
    document.querySelector('main')?.focus({ preventScroll: true });
  }, []);
  // A report holds no section's own page.
  const shown = report ? crumbs.filter(({ to }) => to.lastIndexOf('/') > 0) : crumbs;
  return (
    <div className="stack">
      <div className="page-head">
        <div>
          {shown.length > 0 && (
            <nav className="crumbs muted" aria-label="Breadcrumbs">
              {shown.map(({ to, label }) => (
                <Fragment key={to}>
                  <Link to={to}>{label}</Link>
                  <span aria-hidden="true">/</span>
                </Fragment>
              ))}
            </nav>
          )}
          <div className="row">
            <h1>{title}</h1>
            {mark}
          </div>
          {about && <p className="muted">{about}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </div>
      {children}
    </div>
  );
}

interface CardProps {
  title: string;
  actions?: ReactNode;
  /** For a table or list, which brings its own padding. */
  flush?: boolean;
  children: ReactNode;
}

export function Card({ title, actions, flush, children }: CardProps): ReactNode {
  return (
    <section className="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {actions && <div className="row">{actions}</div>}
      </header>
      <div className={`stack card-body${flush ? ' flush' : ''}`}>{children}</div>
    </section>
  );
}

/** Each tab is a link, so each has a URL. */
export function Tabs({ label, tabs }: { label: string; tabs: { to: string; label: string }[] }): ReactNode {
  return (
    <nav className="tabs" aria-label={label}>
      {tabs.map((tab) => (
        <NavLink key={tab.to} to={tab.to} end>
          {tab.label}
        </NavLink>
      ))}
    </nav>
  );
}

export function Stats({ items }: { items: { label: string; value: ReactNode; note?: ReactNode }[] }): ReactNode {
  return (
    <dl className="stats">
      {items.map(({ label, value, note }) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
          {note && <dd className="note">{note}</dd>}
        </div>
      ))}
    </dl>
  );
}

/** For a table that may be wider than a phone. A keyboard can scroll it too. */
export function Scrolls({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must be reachable by keyboard.
    <section className="scrolls" aria-label={label} tabIndex={0}>
      {children}
    </section>
  );
}

/** The head of a table. The columns of `numbers` come last, and are set to the right. */
export function TableHead({ names, numbers = [] }: { names: string[]; numbers?: string[] }): ReactNode {
  return (
    <thead>
      <tr>
        {[...names, ...numbers].map((name, column) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: two columns may have one name.
          <th key={column} scope="col" className={column < names.length ? undefined : 'number'}>
            {name}
          </th>
        ))}
      </tr>
    </thead>
  );
}
