// Says in words what an answer adds up to, and what it lacks.
import { formatChange, formatSides } from "../../shared/change";
import { html } from "../../shared/elements";
import { counted, formatQuantity } from "../../shared/quantity";
import type { Weighed } from "../answers";
import type { Parameters } from "../api";

export function countText(count: number, plural: string): string {
  return counted(count, plural.replace(/s$/, ""), plural);
}

function changeText({ total, unit }: Weighed, base: NonNullable<Weighed["base"]>): string {
  const format = (value: number) => formatQuantity(value, unit);
  if (base.normalized) return `${format(total)}, with the base scaled to the same total`;
  const change = formatChange(base.total, total, format, base.verdict);
  return `${formatSides(base.total, total, format)} (${change})`;
}

export function totalText(answer: Weighed, { measure }: Parameters): string {
  const { total, unit, count, peak_time } = answer;
  if (answer.base) return changeText(answer, answer.base);
  if (!count) return formatQuantity(total, unit);
  const things = countText(count, answer.counted);
  const isCount = unit === "count" && total === count;
  const parts = [isCount ? things : `${formatQuantity(total, unit)} in ${things}`];
  if (peak_time !== null) parts.push(`at ${formatQuantity(peak_time, "nanoseconds")}`);
  if (measure && measure !== "requested") parts.push(`measured as ${String(measure)}`);
  return parts.join(", ");
}

export function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1).replace(/\.?$/, ".");
}

export function caveatList(caveats: string[]): HTMLElement[] {
  const lines = caveats.map((text) => html("div", {}, `⚠ ${sentence(text)}`));
  return lines.length ? [html("div", { class: "warning caveats" }, ...lines)] : [];
}

// The message covers the caveats, and they may be the very reason.
export function emptiness({ counted, caveats }: { counted: string; caveats: string[] }): string {
  const lack = "the selection has no";
  const isSaid = caveats.some((text) => text.toLowerCase().startsWith(lack));
  return [...(isSaid ? [] : [`${lack} ${counted}`]), ...caveats].map(sentence).join(" ");
}
