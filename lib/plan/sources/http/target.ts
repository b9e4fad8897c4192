import { BlockList, isIP } from 'node:net';
import { INTERNAL, NEVER_REACHED } from '../../../job-plan';
import type { ContractContext } from '../../contract-context';
import { SOURCE_FINDINGS } from '../findings';
import { NETWORK_FINDINGS } from '../network-findings';
import { hasPlaceholder, type Stated, sourcePath } from '../source-checks';

const ALLOW_HOSTS = ['extensions', 'aws', 'http', 'allow_hosts'];
const HOST_PATTERN = /^(\*\.)?[\w-]+(\.[\w-]+)*$/;

export function allowedHosts(context: ContractContext): string[] {
  const entries = context.contract.extensions.aws.http?.allow_hosts ?? [];
  return entries.filter((entry, index) => {
    if (hasPlaceholder(entry) || HOST_PATTERN.test(entry) || parseBlock(entry)) return true;
    const fix = "Write 'api.corp.example', '*.corp.example' or '10.20.0.0/16', with no scheme or port.";
    context.report(SOURCE_FINDINGS.fieldInvalid, [...ALLOW_HOSTS, index], `'${entry}' is not a host or block.`, fix);
    return false;
  });
}

/** Refuses what can be seen without DNS. The runner checks every resolved address, on every page. */
export function checkTarget(context: ContractContext, url: Stated, allowed: readonly string[], secret: boolean): void {
  const path = sourcePath(url.field);
  const refuse = (message: string, fix: string) => context.report(NETWORK_FINDINGS.targetRefused, path, message, fix);
  if (url.value.startsWith('{{')) return;
  const origin = /^https?:\/\/(?:\{\{[^{}]*\}\}|[^/?#])+/i.exec(url.value)?.[0];
  if (origin?.includes('@')) {
    refuse('The URL holds a user name.', "Move it to 'source.auth', with 'type: basic'.");
  } else if (!origin || !(hasPlaceholder(origin) || URL.canParse(origin))) {
    refuse('The URL is not http:// or https:// with a valid host.', "Write it as 'https://host/path'.");
  } else if (!hasPlaceholder(origin)) {
    const { hostname, protocol } = new URL(origin);
    const host = hostname.replace(/^\[|\]$/g, '');
    const address = /(^|\.)localhost$/.test(host) ? '127.0.0.1' : host;
    const admitted = allowed.some((entry) => hasPlaceholder(entry) || admits(entry.toLowerCase(), host, address));
    const fix = `If this is your own API, list '${host}' under 'extensions.aws.http.allow_hosts'.`;
    if (contains(NEVER_REACHED, address)) {
      refuse(`${host} is a link-local, multicast or unspecified address.`, "Use the API's own host.");
    } else if (!admitted && contains(INTERNAL, address)) {
      refuse(`${host} is a loopback, private or reserved address.`, fix);
    } else if (!admitted && secret && protocol === 'http:') {
      const message = `A secret would be sent to ${host} unencrypted.`;
      context.report(NETWORK_FINDINGS.unencryptedCredentials, path, message, `Use https://. ${fix}`);
    }
  }
}

function admits(entry: string, host: string, address: string): boolean {
  if (parseBlock(entry)) return contains([entry], address);
  return entry.startsWith('*.') ? host.endsWith(entry.slice(1)) : host === entry;
}

function family(address: string): 'ipv4' | 'ipv6' {
  return isIP(address) === 6 ? 'ipv6' : 'ipv4';
}

function parseBlock(text: string): { address: string; bits: number } | undefined {
  const [, address = '', prefix] = /^([^/]+)(?:\/(\d+))?$/.exec(text) ?? [];
  const longest = family(address) === 'ipv6' ? 128 : 32;
  const bits = Number(prefix ?? longest);
  return isIP(address) && bits <= longest ? { address, bits } : undefined;
}

/** As in the runner, a block holds only addresses of its own family. Node would match mapped ones too. */
function contains(blocks: readonly string[], address: string): boolean {
  if (!isIP(address)) return false;
  const list = new BlockList();
  for (const block of blocks.flatMap((text) => parseBlock(text) ?? [])) {
    if (isIP(block.address) === isIP(address)) list.addSubnet(block.address, block.bits, family(block.address));
  }
  return list.check(address, family(address));
}
