// Says in words what a function's annotation adds up to, and what it lacks.
import { html } from "../../shared/elements";
import { counted, formatCount, formatQuantity, formatShare } from "../../shared/quantity";
import { isExported } from "../api";
import type { Annotation } from "../code-answer";
import { baseName } from "../places";
import { caveatList, sentence } from "../profile/summary";

function countFacts({ calls, total, instructions }: Annotation): string[] {
  const real = instructions.filter(({ is_padding }) => !is_padding);
  const ran = real.filter(({ weight }) => weight).length;
  const each = (total / calls).toLocaleString("en-US", { maximumFractionDigits: 1 });
  return [
    counted(calls, "call"),
    `${counted(total, "instruction")} run${calls ? `, ${each} a call` : ""}`,
    `${formatCount(ran)} of its ${formatCount(real.length)} ever ran`,
  ];
}

function sampleFacts({ total, callee_total, samples, profile_total, unit }: Annotation): string[] {
  if (!total && !callee_total) return ["no samples"];
  return [
    `${formatQuantity(total, unit)} in ${counted(samples, "sample")}`,
    `${formatShare(total, profile_total)} of the CPU time`,
    ...(callee_total ? [`${formatQuantity(callee_total, unit)} more in callees`] : []),
  ];
}

export function factsText(answer: Annotation): string {
  const facts = answer.is_counted ? countFacts(answer) : sampleFacts(answer);
  return [baseName(answer.module), ...facts].filter(Boolean).join(" · ");
}

export function notes(answer: Annotation): HTMLElement[] {
  const findings = answer.findings.map(sentence).join(" ");
  return [
    ...(findings ? [html("p", { class: "path-finding" }, findings)] : []),
    ...caveatList(answer.caveats),
  ];
}

export function footText({ is_counted }: Annotation): string {
  const meaning = is_counted
    ? "Wider edges were taken more often. Dashed code never ran."
    : "Shares are of the function and its callees. Samples often land one instruction late.";
  return isExported ? `${meaning} An exported page has no source text.` : meaning;
}
