/* The addresses that an HTTP source may not reach. The planner checks a URL's own, and the runner all that resolve. */

import { isIPv4 } from 'node:net';

/** With each IPv4 block, the IPv6 blocks that lead to it: mapped, NAT64 and 6to4. */
function withWrappers(blocks: string): string[] {
  return blocks.split(/\s+/).flatMap((block) => {
    const [address = '', bits] = block.split('/');
    if (!isIPv4(address)) return block;
    const groups = Buffer.from(address.split('.').map(Number)).toString('hex').replace(/^.{4}/, '$&:');
    const low = `${groups}/${96 + Number(bits)}`;
    return [block, `::ffff:${low}`, `64:ff9b::${low}`, `2002:${groups}::/${16 + Number(bits)}`];
  });
}

/** Link-local, multicast and unspecified addresses, and where EC2 serves role credentials over IPv6. */
export const NEVER_REACHED: readonly string[] = withWrappers(
  '0.0.0.0/32 169.254.0.0/16 224.0.0.0/4 ::/128 fe80::/10 ff00::/8 fd00:ec2::/32',
);

/** Loopback, private and reserved addresses, which `allow_hosts` can admit. */
export const INTERNAL: readonly string[] = withWrappers(
  `0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 192.168.0.0/16 198.18.0.0/15
  198.51.100.0/24 203.0.113.0/24 240.0.0.0/4 ::/96 ::ffff:0:0:0/96 64:ff9b:1::/48 100::/8 200::/7 400::/6 800::/5 1000::/4
  2001::/23 2001:db8::/32 4000::/2 8000::/1`,
);
