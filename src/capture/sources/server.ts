import { badInput, codeOf, InquestError } from '../../core/errors.ts';
import type { Row } from '../../core/run.ts';
import { activeFrame, ambient, type Frame, outside } from '../context.ts';
import type { Recorder } from '../recorder.ts';
import { type Driver, type Lease, leaseSoon, stopQuery } from './driver.ts';
import { HeldConnection } from './held.ts';
import { IsolatedSession } from './isolation.ts';
import { type Executed, isIsolated, noteUnrecordable, noteUnwatched, recordQuery, rowsOf } from './query.ts';
import { sqlFacts, withoutLocking } from './sql.ts';
import type { QueryRequest, Source, SourceOptions } from './types.ts';

const SETTING = /^(set(?! (local|transaction|constraints|global)\b)|reset|use)\b/;
const READ_ONLY_ERRORS = ['25006', 'ER_CANT_EXECUTE_IN_READ_ONLY_TRANSACTION'];

/** Where the agent sent a query. */
export interface Route<Client> {
  /** The pool or connection, as the agent sees it. */
  owner: object;
  /** The real connection, unless any of the pool's will do. */
  client?: Client;
}

/** Recording, isolation and read-only re-reading for a database server, whichever its driver. */
export class ServerSource<Client extends object, Call> implements Source {
  readonly name: string;
  readonly dialect: 'postgres' | 'mysql';
  readonly options: SourceOptions;
  private readonly driver: Driver<Client, Call>;
  /** How a lone connection was set up, as by `SET search_path`. The connections that stand in for it repeat that. */
  private readonly settings = new Map<string, Call>();
  private readonly held = new WeakMap<Client, HeldConnection<Client, Call>>();

  constructor(name: string, driver: Driver<Client, Call>, options: SourceOptions) {
    this.name = name;
    this.dialect = driver.dialect;
    this.driver = { ...driver, lease: async () => this.setUp(await driver.lease()) };
    this.options = options;
  }

  /** True where queries need no connection of the caller's: in drift, in a replay, and in an isolated trial. */
  get detached(): boolean {
    const frame = ambient.storage.getStore();
    return ambient.purpose !== 'run' || Boolean(frame?.recorder.options.handler) || isIsolated(frame, this);
  }

  /** Records a query. Outside a run, `plain` makes the call untouched. */
  async query(call: Call, route: Route<Client>, plain: () => Promise<unknown>): Promise<unknown> {
    const frame = activeFrame();
    if (frame) {
      return recordQuery(
        frame,
        this,
        this.driver.describe(call),
        (report) => this.execute(frame, call, route).then(report),
        { dialect: this.dialect, connection: connectionNumber(frame.recorder, route.owner) },
      );
    }
    if (ambient.storage.getStore() && this.detached)
      throw new InquestError('run-ended', `The trial is over, and so is its view of ${this.name}.`);
    if (this.driver.pooled && ambient.purpose === 'run' && !ambient.onStray) return plain();

    const request = this.driver.describe(call);
    noteUnwatched(this, request.sql);
    const { statements, access } = sqlFacts(request.sql, this.dialect);
    const result = await (ambient.purpose === 'run' ? plain() : this.withoutWriting(call, access === 'read'));
    if (!this.driver.pooled && statements.every((statement) => SETTING.test(statement))) {
      const key = JSON.stringify(request);
      this.settings.delete(key);
      this.settings.set(key, call);
    }
    return result;
  }

  /** Call when the agent gives back a connection that was `detached`. */
  release(owner: object): void {
    const frame = ambient.storage.getStore();
    if (frame?.recorder.open && isIsolated(frame, this)) outside(() => this.session(frame.recorder).abandon(owner));
  }

  /** Call before using a part of the driver that cannot be recorded, such as a cursor. */
  unrecordable(what: string, sql?: string): void {
    const frame = activeFrame();
    if (this.detached) {
      frame?.recorder.options.handler?.unrecordable(frame.step, `${what} on ${this.name}`);
      const where = ambient.purpose === 'run' ? 'an isolated trial' : 'a suite that is loaded without being run';
      throw badInput(`The source ${this.name} does not support ${what} in ${where}. Use a plain query.`);
    }
    if (frame) noteUnrecordable(frame, this, what);
    else noteUnwatched(this, sql);
  }

  async read(request: QueryRequest): Promise<Row[]> {
    const { table } = await this.readOnly(
      this.driver.recall({ ...request, sql: withoutLocking(request.sql, this.dialect) }),
    );
    return table ? rowsOf(table) : [];
  }

  async inspect(request: QueryRequest): Promise<Row[]> {
    const frame = activeFrame();
    if (!frame || !isIsolated(frame, this)) return outside(() => this.read(request));
    const { table } = await outside(() => this.session(frame.recorder).run(this.driver.recall(request), this));
    return table ? rowsOf(table) : [];
  }

  async rehearse(request: QueryRequest): Promise<number | undefined> {
    const frame = activeFrame();
    if (!frame || !isIsolated(frame, this)) throw new Error(`${this.name} is not isolated`);
    const session = this.session(frame.recorder);
    return (await outside(() => session.run(this.driver.recall(request), session.current ?? this))).changes;
  }

  /** A query made while the suite loads for drift or replay. Only a read needs the server. */
  private async withoutWriting(call: Call, reads: boolean): Promise<unknown> {
    try {
      if (reads) return (await this.readOnly(call)).result;
    } catch (error) {
      if (!READ_ONLY_ERRORS.includes(codeOf(error))) throw error;
    }
    return this.driver.emptyResult('');
  }

  private async readOnly(call: Call): Promise<Executed<unknown>> {
    const { driver } = this;
    // Isolated trials can hold the whole pool for long, but each of them ends.
    const lease = await (this.options.isolate && ambient.purpose === 'run' ? driver.lease() : leaseSoon(driver));
    try {
      await driver.send(lease.client, driver.sql.beginReadOnly);
      const executed = await driver.execute(lease.client, call);
      await driver.send(lease.client, 'ROLLBACK');
      lease.release();
      return executed;
    } catch (error) {
      lease.destroy();
      throw error;
    }
  }

  private async setUp(lease: Lease<Client>): Promise<Lease<Client>> {
    try {
      for (const call of this.settings.values()) await this.driver.execute(lease.client, call);
      return lease;
    } catch (error) {
      lease.destroy();
      throw error;
    }
  }

  private session(recorder: Recorder): IsolatedSession<Client, Call> {
    return recorder.resource(this, () => {
      const session = new IsolatedSession(this.driver, () => recorder.collide(this.name));
      recorder.onCleanup(() => outside(() => session.end()));
      return session;
    });
  }

  private async execute(frame: Frame, call: Call, { owner, client }: Route<Client>): Promise<Executed<unknown>> {
    const { driver } = this;
    const { recorder } = frame;
    if (isIsolated(frame, this)) return this.session(recorder).run(call, owner);
    if (client) {
      const held = this.held.get(client) ?? new HeldConnection(driver, client);
      this.held.set(client, held);
      return held.execute(recorder, call);
    }

    const lease = await driver.lease();
    let busy = true;
    let spoiled = false;
    recorder.onCleanup(async () => {
      if (!busy || !recorder.signal.aborted) return;
      busy = false;
      lease.destroy();
      await stopQuery(driver, lease.client);
    });
    try {
      recorder.throwIfCancelled();
      return await driver.execute(lease.client, call);
    } catch (error) {
      spoiled = driver.spoilsConnection(error);
      throw error;
    } finally {
      if (busy) lease[spoiled ? 'destroy' : 'release']();
      busy = false;
    }
  }
}

function connectionNumber(recorder: Recorder, owner: object): number {
  const numbers = recorder.resource(connectionNumber, () => new Map<object, number>());
  if (!numbers.has(owner)) numbers.set(owner, numbers.size);
  return numbers.get(owner) as number;
}
