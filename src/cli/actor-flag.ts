import { badInput } from '../core/errors.ts';
import { localActor } from '../suite/actor.ts';

export async function actorOf(flag: string | undefined): Promise<string> {
  const actor = flag ?? (await localActor(process.cwd()));
  if (!actor) throw badInput('Nothing says who you are. Give --actor, or set INQUEST_ACTOR.');
  return actor;
}
