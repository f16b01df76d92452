// What floats above the page: the tooltip, and a passing notice.
import { html } from "../../shared/elements";

const GAP = 14;
const NOTICE_MS = 5000;

const tooltip = html("div", { class: "tooltip", role: "tooltip", hidden: "" });
const notice = html("div", { class: "notice", role: "alert", hidden: "" });
let noticeTimer: number | undefined;
document.body.append(tooltip, notice);

export function showTooltip(event: MouseEvent, title: string, rows: [string, string][]): void {
  const cells = rows.flatMap(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]);
  tooltip.replaceChildren(html("strong", {}, title), html("dl", {}, ...cells));
  tooltip.hidden = false;
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const fitsBelow = event.clientY + GAP + height < innerHeight;
  tooltip.style.left = `${Math.max(0, Math.min(event.clientX + GAP, innerWidth - width - GAP))}px`;
  tooltip.style.top = `${event.clientY + (fitsBelow ? GAP : -GAP - height)}px`;
}

export function hideTooltip(): void {
  tooltip.hidden = true;
}

export function showNotice(text: string): void {
  notice.textContent = text;
  notice.hidden = false;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => (notice.hidden = true), NOTICE_MS);
}
