// The overview's section on counted functions: the way that most calls take through each.
import { html } from "../../shared/elements";
import { counted } from "../../shared/quantity";
import { shortName } from "../profile/short-name";
import { sentence } from "../profile/summary";
import type { CountedFunction, Report } from "../report-answer";
import { fragmentOf } from "../state";
import { card, ROWS, type Card } from "./cards";

function pathRow({ function: name, calls, finding, advice }: CountedFunction): HTMLElement {
  return html(
    "a",
    { class: "finding path", href: fragmentOf({ page: "functions", function: name }) },
    html("code", { class: "clipped", title: name }, shortName(name)),
    html("span", { class: "number muted" }, counted(calls, "call")),
    html("span", {}, sentence(finding), html("div", { class: "muted" }, advice ?? "")),
    ...(advice ? [html("span", { class: "tag" }, "try splitting")] : []),
  );
}

// Advice is never crowded out by functions that merely ran more.
export function pathsCard({ counted_functions: all }: Report): Card {
  const advised = all.filter(({ advice }) => advice).slice(0, ROWS);
  const shown = all.filter((row, index) => index < ROWS || advised.includes(row));
  const rows = shown.map(pathRow);
  const element = card("Paths through counted functions", { page: "functions" }, rows);
  element?.classList.add("wide");
  return element;
}
