/** On the table `nums`: it gives no row for far longer than any test runs. */
export const ENDLESS = `SELECT a.id FROM nums a, nums b, nums c, nums d WHERE a.id + b.id + c.id + d.id < 0`;

/** The value of one line of a server's `/metrics`. */
export async function metric({ url }, name) {
  const lines = (await (await fetch(`${url}/metrics`)).text()).split('\n');
  return Number(lines.find((line) => line.startsWith(`${name} `))?.slice(name.length));
}
