// Values as src/base/quantity.h writes them, so that tooltips agree with the reports.

const SIZES = { step: 1024, names: ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"] };
const DURATIONS = { step: 1000, names: ["ns", "us", "ms", "s"] };

export function formatCount(count: number): string {
  return count.toLocaleString("en-US", { maximumFractionDigits: 9 });
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

export function formatQuantity(value: number, unit: string): string {
  if (unit === "count") return formatCount(value);
  const { step, names } = unit === "bytes" ? SIZES : DURATIONS;
  let power = 0;
  while (power + 1 < names.length && value / step ** power >= 999.5) power++;
  const scaled = value / step ** power;
  const decimals = power === 0 || scaled >= 99.95 ? 0 : scaled >= 9.995 ? 1 : 2;
  return `${scaled.toFixed(decimals)} ${names[power]}`;
}

export function formatShare(part: number, whole: number): string {
  const percent = (100 * part) / whole;
  if (part > 0 && percent < 0.05) return "<0.1%";
  if (part < whole && percent >= 99.95) return ">99.9%";
  return `${percent.toFixed(1)}%`;
}
