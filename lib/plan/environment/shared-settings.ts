import { type Contract, type Environment, type FieldPath, type Located, valueAt } from '../../contract';

const SECTIONS = ['glue_job', 'iceberg', 'job_bookmarks', 'dependencies', 'acknowledge', 'http'] as const;

/** Second names of settings. A contract's setting beats the environment's under either name. */
const ALIASES: Readonly<Record<string, string>> = {
  connections: 'connection_names',
  enable_job_bookmark: 'enabled',
  python_modules: 'additional_python_modules',
  jars: 'extra_jars',
  py_files: 'extra_py_files',
};

/** The contract with the environment's `parameters.aws` under its `extensions.aws`, key by key. */
export function withSharedSettings(contract: Located<Contract>, environment: Located<Environment>): Located<Contract> {
  const own = contract.value.extensions.aws;
  const shared = environment.value.parameters.aws;
  const sections = SECTIONS.filter((section) => shared[section]).map((section) => {
    const stated = new Set(Object.keys(own[section] ?? {}).map((key) => ALIASES[key] ?? key));
    const inherited = Object.entries(shared[section] ?? {}).filter(([key]) => !stated.has(ALIASES[key] ?? key));
    return [section, { ...Object.fromEntries(inherited), ...own[section] }];
  });
  const sharedJob = own.shared_job ?? shared.shared_job;
  const aws = { ...own, ...Object.fromEntries(sections), ...(sharedJob !== undefined && { shared_job: sharedJob }) };

  const isInherited = (path: FieldPath): boolean =>
    path[0] === 'extensions' &&
    path.length > 2 &&
    valueAt(own, path.slice(2, 4)) === undefined &&
    valueAt(shared, path.slice(2, 4)) !== undefined;

  return {
    value: { ...contract.value, extensions: { aws } },
    place: (path) => (isInherited(path) ? environment.place(['parameters', ...path.slice(1)]) : contract.place(path)),
  };
}
