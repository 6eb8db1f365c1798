import './shell.css';
import { type ReactNode, useEffect } from 'react';
import { Link, Navigate, NavLink, Route, Routes, useLocation } from 'react-router';
import { ApiError, followLedger, hasToken, report, setToken, useSession } from '../api.ts';
import { auditPages } from '../pages/audits/routes.tsx';
import { experimentPages } from '../pages/experiments/routes.tsx';
import { productionPages } from '../pages/production/routes.tsx';
import { reviewPages } from '../pages/review/routes.tsx';
import { runPages } from '../pages/run/routes.tsx';
import { dateTime } from '../ui/format.ts';
import { Page } from '../ui/page.tsx';
import { Empty } from '../ui/states.tsx';
import { Boundary } from './boundary.tsx';
import { SignIn } from './sign-in.tsx';
import { ThemeSwitch } from './theme.tsx';

const SECTIONS = ['Experiments', 'Production', 'Audits', 'Review'];

export function App(): ReactNode {
  const { error } = useSession();
  const { pathname } = useLocation();
  useEffect(() => (report ? undefined : followLedger()), []);
  const refusal = error instanceof ApiError && [401, 403].includes(error.status) ? error : undefined;
  return (
    <>
      <button type="button" className="skip" onClick={() => document.querySelector('main')?.focus()}>
        Skip to the content
      </button>
      <TopBar />
      {error && !refusal && (
        <p className="banner" role="alert">
          {error.message} What is shown may be out of date.
        </p>
      )}
      <main tabIndex={-1}>
        {report?.notes.map((note) => (
          <p key={note} className="report-note small muted">
            {note}
          </p>
        ))}
        <Boundary resetOn={pathname}>{refusal ? <SignIn refusal={refusal} /> : <Pages />}</Boundary>
      </main>
    </>
  );
}

function Pages(): ReactNode {
  const lost = (
    <Page title="Not found">
      <Empty title="There is no page at this address">
        <Link to="/">Go to the start</Link>
      </Empty>
    </Page>
  );
  return (
    <Routes>
      <Route index element={<Navigate to={report?.home ?? '/experiments'} replace />} />
      {experimentPages}
      {runPages}
      {auditPages}
      {productionPages}
      {reviewPages}
      <Route path="*" element={lost} />
    </Routes>
  );
}

function TopBar(): ReactNode {
  const actor = useSession().data?.actor;
  return (
    <header className="top">
      <Link to="/" className="brand">
        <svg viewBox="0 0 16 16" aria-hidden="true">
          <circle cx="6.5" cy="6.5" r="4.8" />
          <path d="m10 10 5 5" />
        </svg>
        Inquest
      </Link>
      {report ? (
        <span className="muted">Report of {dateTime(report.madeAt)}</span>
      ) : (
        <nav aria-label="Sections">
          {SECTIONS.map((name) => (
            <NavLink key={name} to={`/${name.toLowerCase()}`}>
              {name}
            </NavLink>
          ))}
        </nav>
      )}
      <div className="top-end">
        {actor && <span className="muted actor">{actor}</span>}
        {hasToken() && (
          <button type="button" className="quiet" onClick={() => setToken(null)}>
            Sign out
          </button>
        )}
        <ThemeSwitch />
      </div>
    </header>
  );
}
