import type { ReactNode } from 'react';
import { Route } from 'react-router';
import { ReviewPage } from './review-page.tsx';

export const reviewPages: ReactNode = <Route path="review" element={<ReviewPage />} />;
