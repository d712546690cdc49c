export interface RedisAddress {
  readonly topology: 'standalone' | 'sentinel' | 'cluster';
  readonly isTls: boolean;
  /** The server, the sentinels, or some nodes of the cluster. */
  readonly hosts: { host: string; port: number }[];
  readonly username?: string;
  readonly password?: string;
  readonly db: number;
  /** The name under which the sentinels know the master. */
  readonly master?: string;
  readonly sentinelUsername?: string;
  readonly sentinelPassword?: string;
}

// `URL` accepts only one host.
const FORM = /^redis(s?)(?:\+(sentinel|cluster))?:\/\/(?:([^:/?#]*)(?::([^/?#]*))?@)?([^@/?#]+)([^?#]*)(?:\?(.*))?$/;
const HOST = /^(?:\[([\da-f:.]+)\]|([\w.-]+))(?::(\d{1,5}))?$/i;
const PATHS = {
  standalone: /^(?:\/(?<db>\d+)?)?$/,
  sentinel: /^\/(?<master>[^/]+)(?:\/(?<db>\d+))?$/,
  cluster: /^\/?$/,
};

/** The message never repeats the URL, which may hold a password. */
function malformed(): never {
  throw new Error(
    'expected a Redis URL such as redis://host:6379, redis+sentinel://host1:26379,host2:26379/master or ' +
      'redis+cluster://host1:6379,host2:6379, with rediss for TLS and a percent-encoded user:password@ before the hosts',
  );
}

function decoded(text: string | undefined): string | undefined {
  try {
    return text ? decodeURIComponent(text) : undefined;
  } catch {
    return malformed();
  }
}

export function parseRedisUrl(url: string): RedisAddress {
  const parts: (string | undefined)[] = FORM.exec(url) ?? malformed();
  const [, tls, kind = 'standalone', username, password, hostList = '', path = '', search] = parts;
  const topology = kind as RedisAddress['topology'];
  const hosts = hostList.split(',').map((text) => {
    const [, ipv6, name = '', port]: (string | undefined)[] = HOST.exec(text) ?? malformed();
    return { host: ipv6 ?? name, port: Number(port ?? (topology === 'sentinel' ? 26_379 : 6379)) };
  });
  const { db, master }: Partial<Record<string, string>> = (PATHS[topology].exec(path) ?? malformed()).groups ?? {};
  const { sentinel_username, sentinel_password, ...unknown }: Partial<Record<string, string>> = Object.fromEntries(
    new URLSearchParams(search),
  );
  if (Object.keys(unknown).length > 0 || (topology === 'standalone' && hosts.length > 1)) malformed();
  return {
    topology,
    isTls: tls === 's',
    hosts,
    username: decoded(username),
    password: decoded(password),
    db: Number(db ?? 0),
    master: decoded(master),
    sentinelUsername: sentinel_username,
    sentinelPassword: sentinel_password,
  };
}
