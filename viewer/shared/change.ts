// A difference between two profiles, in words.

export const VERDICTS = ["same", "noise", "grew", "shrank"] as const;
export type Verdict = (typeof VERDICTS)[number];
type Format = (value: number) => string;

// "+1.20 s".
export function formatDifference(base: number, current: number, format: Format): string {
  if (base === current) return "0";
  return (current > base ? "+" : "−") + format(Math.abs(current - base));
}

// "+12.5%", "new" or "gone".
export function formatRatio(base: number, current: number): string {
  if (base === current) return "";
  if (!base || !current) return base ? "gone" : "new";
  const percent = (100 * Math.abs(current - base)) / base;
  if (percent >= 900) return `×${(current / base).toFixed(0)}`;
  return (current > base ? "+" : "−") + (percent < 0.05 ? "<0.1%" : `${percent.toFixed(1)}%`);
}

// "1.00 s → 1.20 s".
export function formatSides(base: number, current: number, format: Format): string {
  return `${format(base)} → ${format(current)}`;
}

// "+200 ms, +20.0%, within noise".
export function formatChange(base: number, current: number, format: Format, verdict?: Verdict) {
  if (base === current) return "no change";
  const parts = [formatDifference(base, current, format), formatRatio(base, current)];
  return [...parts, ...(verdict === "noise" ? ["within noise"] : [])].join(", ");
}
