import { activeFrame, ambient, type Frame, outside } from '../../capture/context.ts';
import type { ReportedTable, SourceDeclaration } from '../../capture/reported/protocol.ts';
import { exactTable } from '../../capture/reported/table.ts';
import { isIsolated, rowsOf } from '../../capture/sources/query.ts';
import { withoutLocking } from '../../capture/sources/sql.ts';
import { watchInspections } from '../../capture/sources/subjects.ts';
import type { QueryRequest, Source } from '../../capture/sources/types.ts';
import { badInput } from '../../core/errors.ts';
import type { Row } from '../../core/run.ts';
import { type Launch, PythonProcess } from './process.ts';
import { Session } from './session.ts';

type Result = { table?: ReportedTable; changes?: number };

/** Keeps a Python process going for one agent, and stands for its sources in this one. */
export class Host {
  private readonly launch: Launch;
  private current: PythonProcess | undefined;

  constructor(launch: Launch) {
    this.launch = launch;
  }

  process(): PythonProcess {
    if (!this.current?.isFit)
      this.current = outside(() => new PythonProcess(this.launch, (made) => this.declare(made)));
    return this.current;
  }

  /** A run stays with one process, which holds its isolated data and whatever the agent remembers. */
  session(frame: Frame): Session {
    return frame.recorder.resource(this, () => new Session(this.process(), frame.recorder));
  }

  private declare(declared: SourceDeclaration): void {
    const { name, dialect } = declared;
    const namesake = ambient.loading ? ambient.sources.get(name) : undefined;
    if (namesake && (!namesake.isRemote || namesake.file !== declared.file))
      throw badInput(`There are two sources named '${name}', and drift could not tell them apart. Rename one.`);

    const rows = ({ table }: Result): Row[] => (table ? rowsOf(exactTable(table, dialect)) : []);
    const onTrialData = (type: string, { sql, params }: QueryRequest): Promise<Result> | undefined => {
      const frame = activeFrame();
      if (!frame || !isIsolated(frame, source)) return undefined;
      return this.session(frame).query<Result>({ type, source: name, sql, params });
    };
    const read = async ({ sql, params }: QueryRequest): Promise<Row[]> =>
      rows(await this.process().request({ type: 'read', source: name, sql: withoutLocking(sql, dialect), params }));
    const source: Source = {
      ...declared,
      isRemote: true,
      read,
      inspect: async (request) => onTrialData('inspect', request)?.then(rows) ?? read(request),
      async rehearse(request) {
        const result = onTrialData('rehearse', request);
        if (!result) throw new Error(`${name} is not isolated`);
        return (await result).changes;
      },
    };
    if (source.options.subjects) watchInspections(source);
    ambient.sources.set(name, source);
  }
}
