import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { attachCustomSynthesis, CfnResource, Stack } from 'aws-cdk-lib';
import { Construct } from 'constructs';
import { CONSTRUCT_FINDINGS } from '../plan/findings/construct-findings';
import type { Reporter } from './base-context';

const LENGTHS = {
  jobArguments: { what: 'The list of arguments of the job', limit: 260_000, fix: 'Move large values to a file in S3.' },
  logPrefix: { what: 'The log group prefix of the job', limit: 400, fix: 'Shorten --custom-logGroup-prefix.' },
  workgroupName: { what: 'The name of the workgroup', limit: 128, fix: "Shorten the project's name." },
};

const TEMPLATE_BYTES = 1_000_000;
const STACK_RESOURCES = 500;
const NESTED_RESOURCES = 2_500;
const USE_GROUPS = 'Give contracts an extensions.aws.group; each group gets a nested stack of its own.';

/** Refuses a text that is longer than AWS allows. */
export function checkLength(reporter: Reporter, kind: keyof typeof LENGTHS, owner: string, text: string): void {
  const { what, limit, fix } = LENGTHS[kind];
  const length = Buffer.byteLength(text);
  if (length <= limit) return;
  reporter.report(CONSTRUCT_FINDINGS.limit, `${what} ${owner} is ${length} bytes long, and AWS allows ${limit}.`, fix);
}

/** Fails synthesis of a stack that CloudFormation would refuse. The CDK itself only warns about a template's size. */
export function guardStackLimits(stack: Stack): void {
  const id = `${stack.node.id}.ContractForgeLimits`;
  const parent = stack.node.scope;
  if (!parent || parent.node.tryFindChild(id)) return;
  const exceeded = (message: string, fix: string): string =>
    `${CONSTRUCT_FINDINGS.limit.code}: the stack ${stack.node.path} ${message}. ${fix}`;

  stack.node.addValidation({
    validate: () => {
      const all = stack.node.findAll().filter(CfnResource.isCfnResource);
      const own = all.filter((resource) => Stack.of(resource) === stack).length;
      if (own > STACK_RESOURCES) {
        return [exceeded(`has ${own} resources, and CloudFormation allows ${STACK_RESOURCES}`, USE_GROUPS)];
      }
      if (all.length <= NESTED_RESOURCES) return [];
      const message = `has ${all.length} resources with its nested stacks, and one deployment allows ${NESTED_RESOURCES}`;
      return [exceeded(message, 'Split the project in two.')];
    },
  });

  // Constructs are synthesized in order, so a later sibling finds the stack's template already written.
  attachCustomSynthesis(new Construct(parent, id), {
    onSynthesize: ({ outdir }) => {
      const size = fitTemplate(join(outdir, stack.templateFile));
      if (size <= TEMPLATE_BYTES) return;
      const message = `has a template of ${size} bytes, and CloudFormation allows ${TEMPLATE_BYTES}`;

      throw new Error(exceeded(message, USE_GROUPS));
    },
  });
}

/** The template's size, after dropping its indentation if it doesn't fit otherwise. Indenting doubles a policy. */
function fitTemplate(file: string): number {
  const size = (): number => statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  if (size() > TEMPLATE_BYTES) writeFileSync(file, JSON.stringify(JSON.parse(readFileSync(file, 'utf8'))));
  return size();
}
