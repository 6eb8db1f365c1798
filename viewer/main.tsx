import './ui/base.css';
import './ui/components.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { BrowserRouter, HashRouter } from 'react-router';
import { queries, report } from './api.ts';
import { App } from './shell/app.tsx';

// A report is one file, so its views live in the fragment.
const Router = report ? HashRouter : BrowserRouter;

createRoot(document.getElementById('root') as HTMLElement).render(
  <QueryClientProvider client={queries}>
    <Router>
      <App />
    </Router>
  </QueryClientProvider>,
);
