import { sqliteCorners } from './corners.ts';

sqliteCorners({ name: 'sqlite' });
