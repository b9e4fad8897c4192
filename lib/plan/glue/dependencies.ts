import type { Contract, FieldPath } from '../../contract';
import { PROJECT_FINDINGS } from '../findings/project-findings';
import type { Report } from '../findings/report';
import { checkS3Location } from '../names/aws-values';
import type { GlueSettings } from '../project-plan';

type Aws = Contract['extensions']['aws'];
type Field = keyof NonNullable<Aws['dependencies']>;

/** The job arguments that list libraries, and the fields that mean the same. */
export const LIBRARY_ARGUMENTS = {
  '--additional-python-modules': ['additional_python_modules', 'python_modules'],
  '--extra-jars': ['extra_jars', 'jars'],
  '--extra-py-files': ['extra_py_files', 'py_files'],
} as const satisfies Record<string, readonly Field[]>;

/** A requirement or a file name. The name must end here, so that `pydantic-settings` stays. */
const ADAPTER_LIBRARY =
  /^(?:contractforge[-_](?:core|aws)|pydantic|eval[-_]type[-_]backport|pyyaml)(?:$|-\d|\.(?:zip|whl)$|[\s[<>=!~;@])/i;

/** The libraries that the job gets. `report` takes paths that start at `extensions.aws`. */
export function planLibraries(
  aws: Aws,
  report: Report,
): Pick<GlueSettings, 'pythonModules' | 'extraJars' | 'extraPyFiles'> {
  const libraries = (argument: keyof typeof LIBRARY_ARGUMENTS): string[] => {
    const listed = aws.glue_job?.default_arguments?.[argument]?.split(/,(?!\s*[<>=!~])/) ?? [];
    const lists: [FieldPath, readonly string[]][] = [
      ...LIBRARY_ARGUMENTS[argument].map((field): [FieldPath, string[]] => [
        ['dependencies', field],
        aws.dependencies?.[field] ?? [],
      ]),
      [['glue_job', 'default_arguments', argument], listed.map((item) => item.trim()).filter(Boolean)],
    ];
    const areFiles = argument !== '--additional-python-modules';
    return [...new Set(lists.flatMap(([path, items]) => needed(items, areFiles, path, report)))];
  };
  return {
    pythonModules: libraries('--additional-python-modules'),
    extraJars: libraries('--extra-jars'),
    extraPyFiles: libraries('--extra-py-files'),
  };
}

function needed(items: readonly string[], areFiles: boolean, path: FieldPath, report: Report): string[] {
  const nameOf = (item: string): string => item.slice(item.lastIndexOf('/') + 1);
  const dropped = items.map(nameOf).filter((name) => ADAPTER_LIBRARY.test(name));
  if (dropped.length > 0) {
    const message = `Only the Python adapter needs ${dropped.join(', ')}, so the job goes without.`;
    report(PROJECT_FINDINGS.dependencyDropped, path, message, 'Remove them once that adapter is no longer used.');
  }
  return items.filter((item, index) => {
    if (ADAPTER_LIBRARY.test(nameOf(item))) return false;
    if (areFiles) checkS3Location(item, [...path, index], report);
    return true;
  });
}
