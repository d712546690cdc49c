import { Committer } from './committer.js';
import type { WriteEnvironment } from './environment.js';
import { maintainViews } from './views/maintain-views.js';

/** Each commit of these writes also keeps the materialized views current. */
export function openWrites(resources: Pick<WriteEnvironment, 'runtime' | 'budgets' | 'segmentRows'>): WriteEnvironment {
  const { runtime } = resources;
  const committer = new Committer(runtime.blobs, runtime.catalog, (draft) => maintainViews(environment, draft));
  const environment: WriteEnvironment = { ...resources, committer };
  return environment;
}
