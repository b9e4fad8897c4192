import {
  type Contract,
  type Environment,
  LOAD_FINDINGS,
  modeNamed,
  suggestName,
  traitsOf,
  WRITE_MODES,
} from '../../contract';
import { PROJECT_FINDINGS } from '../findings/project-findings';
import type { Report } from '../findings/report';

const always = (): boolean => true;

/** What is offered, and whether a contract uses it. */
const OFFERED = new Map<string, (contract: Contract) => boolean>([
  ...Object.values(WRITE_MODES).map(
    (traits) => [traits.capability, ({ mode }: Contract) => traitsOf(mode) === traits] as const,
  ),
  ['merge', ({ mode }) => traitsOf(mode).keyed],
  ['schema_evolution', (contract) => contract.schema_policy !== 'strict'],
  ['expression_quality', (contract) => contract.quality_rules.expressions.length > 0],
  [
    'available_now_streaming',
    ({ source, execution }) => [source.type, source.trigger, execution?.preferred].some(isAvailableNow),
  ],
  ['iceberg', always],
  ['evidence', always],
]);

function isAvailableNow(value: string | undefined): boolean {
  return value?.endsWith('available_now') ?? false;
}

function lookUp(capability: string): ((contract: Contract) => boolean) | undefined {
  const name = capability.toLowerCase().replaceAll('-', '_');
  const mode = modeNamed(name === 'scd2' ? 'historical' : name);
  return OFFERED.get(mode ? traitsOf(mode).capability : name);
}

/** Reports the capabilities that an environment names and that are not offered. */
export function checkCapabilities({ capabilities = {} }: Environment, report: Report): void {
  for (const list of ['require', 'prefer', 'forbid'] as const) {
    for (const [index, name] of (capabilities[list] ?? []).entries()) {
      if (lookUp(name)) continue;
      const kind = list === 'require' ? PROJECT_FINDINGS.capabilityMissing : LOAD_FINDINGS.ignored;
      const fix = suggestName(name, [...OFFERED.keys()]);
      report(kind, ['capabilities', list, index], `'${name}' is not a capability that is offered here.`, fix);
    }
  }
}

/** `report` takes paths in the environment. */
export function checkForbidden(step: string, contract: Contract, environment: Environment, report: Report): void {
  for (const [index, name] of (environment.capabilities?.forbid ?? []).entries()) {
    if (!lookUp(name)?.(contract)) continue;
    const message = `Step '${step}' uses '${name}', which this environment forbids.`;
    const fix = 'Change the contract, or allow the capability.';
    report(PROJECT_FINDINGS.capabilityForbidden, ['capabilities', 'forbid', index], message, fix);
  }
}
