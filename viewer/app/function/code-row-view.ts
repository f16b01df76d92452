// One row of a function's listing, as elements.
import { html } from "../../shared/elements";
import { counted, formatCount, formatQuantity } from "../../shared/quantity";
import type { CodePlace } from "../code-answer";
import { placeText } from "../places";
import { shortName } from "../profile/short-name";
import { highlight } from "../profile/syntax";
import { briefCount, type Code } from "./code";
import type { Row } from "./code-rows";

function costCell(code: Code, index: number): HTMLElement {
  const { is_counted, unit, instructions } = code.answer;
  const { weight } = instructions[index];
  const text = is_counted ? briefCount(weight) : code.weightText(weight);
  const cell = html("span", { class: "cost", title: formatQuantity(weight, unit) }, text);
  const heat = weight ? Math.max(3, 100 * code.heat("instruction", weight)) : 0;
  cell.style.setProperty("--heat", `${heat}%`);
  return cell;
}

function remarkOf(code: Code, index: number): string {
  const { flow, weight, callee_weight } = code.answer.instructions[index];
  const beneath = flow === "call" ? "the callee" : "the kernel or a handler";
  if (callee_weight) return `${code.weightText(callee_weight)} in ${beneath}`;
  if (!code.answer.is_counted || !weight) return "";
  const jumps = code.leaving[code.blockOf[index]].filter(({ type }) => type !== "fall");
  if (flow === "indirect") return counted(jumps.length, "target");
  if (flow !== "branch" || !jumps.length) return "";
  const [taken] = jumps;
  if (!taken.count || taken.count === weight) return `${code.shareText(taken)} taken`;
  const ratio = `${formatCount(taken.count)} : ${formatCount(weight - taken.count)}`;
  return `taken ${code.shareText(taken)} · ${ratio}`;
}

function instructionCells(code: Code, index: number): HTMLElement[] {
  const { address, offset, text } = code.answer.instructions[index];
  const [, mnemonic, operands] = /^(\S*)\s*(.*)$/s.exec(text) ?? [];
  const remark = remarkOf(code, index);
  return [
    costCell(code, index),
    html("span", { class: "address", title: address }, offset),
    html(
      "span",
      { class: "text", title: text },
      html("span", { class: "mnemonic" }, `${mnemonic} `.padEnd(8)),
      operands,
    ),
    ...(remark ? [html("span", { class: "remark" }, remark)] : []),
  ];
}

function sourceCells(place: CodePlace, entry: CodePlace): HTMLElement[] {
  const { file, line, text, inlined, own_file, own_line } = place;
  const isPlain = text !== null && file === entry.own_file && !inlined;
  const call = placeText({ file: own_file, line: own_line });
  const origin = [inlined && shortName(inlined), placeText(place)].filter(Boolean).join(" · ");
  const title = inlined ? `${inlined} at ${file}:${line}, inlined at ${call}` : `${file}:${line}`;
  return [
    html("span", { class: "cost" }),
    html("span", { class: "address" }, String(line)),
    html("span", { class: "text", title: text ?? "" }, ...highlight(text ?? "", file)),
    ...(isPlain ? [] : [html("span", { class: "origin clipped", title }, origin)]),
  ];
}

function hiddenCells(count: number): HTMLElement[] {
  return [
    html("span", { class: "cost" }, "0"),
    html("span", { class: "address" }, "⋯"),
    html("span", { class: "text" }, `${counted(count, "instruction")} that never ran`),
  ];
}

export function rowElement(code: Code, row: Row, above: Row | undefined): HTMLElement {
  const { index, type } = row;
  const cells =
    row.type === "hidden"
      ? hiddenCells(row.count)
      : type === "source"
        ? sourceCells(code.placeOf[index], code.placeOf[0])
        : instructionCells(code, index);
  const attributes = { class: `code-row is-${type}`, role: "option", "data-index": index };
  const element = html("div", attributes, ...cells);
  const { weight, is_padding = false } = code.answer.instructions[index];
  element.classList.toggle("idle", is_padding || code.neverRan(weight));
  const startsBlock = above && code.blockOf[above.index] !== code.blockOf[index];
  element.classList.toggle("starts-block", startsBlock === true);
  return element;
}
