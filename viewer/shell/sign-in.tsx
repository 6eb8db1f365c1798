import type { ReactNode } from 'react';
import { type ApiError, hasToken, setToken } from '../api.ts';
import { Card, Page } from '../ui/page.tsx';

export function SignIn({ refusal }: { refusal: ApiError }): ReactNode {
  return (
    <Page title="Sign in">
      <Card title="This server needs a token">
        <form
          className="row"
          onSubmit={(event) => {
            event.preventDefault();
            setToken(String(new FormData(event.currentTarget).get('token')).trim());
          }}
        >
          <label className="field">
            Token
            <input name="token" type="password" required pattern="\s*[!-~]+\s*" autoComplete="off" size={40} />
          </label>
          <button type="submit" className="primary">
            Sign in
          </button>
        </form>
        {hasToken() && (
          <p role="alert" className="bad">
            {refusal.status === 401 ? 'That token is not known, or was revoked.' : refusal.message}
          </p>
        )}
        <p className="muted">
          Whoever runs the server makes one with <code>inquest token NAME --role read</code>. It is kept until this tab
          is closed.
        </p>
      </Card>
    </Page>
  );
}
