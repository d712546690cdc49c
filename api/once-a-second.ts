/** Drops the calls that come within a second of one that went through. An outage fails everything in the same way. */
export function onceASecond<T>(report: (error: T) => void): (error: T) => void {
  let quietUntil = 0;
  return (error) => {
    if (performance.now() < quietUntil) return;
    quietUntil = performance.now() + 1000;
    report(error);
  };
}
