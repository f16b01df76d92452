// Two parts, one above the other, with a line between them that can be dragged.
import { html } from "../../shared/elements";

export function makeSplit(upper: HTMLElement, lower: HTMLElement): HTMLElement {
  const handle = html("div", { class: "handle", role: "separator" });
  handle.addEventListener("pointerdown", (event) => {
    handle.setPointerCapture(event.pointerId);
    event.preventDefault();
  });
  handle.addEventListener("pointermove", (event) => {
    if (!handle.hasPointerCapture(event.pointerId)) return;
    upper.style.height = `${event.clientY - upper.getBoundingClientRect().top}px`;
    upper.style.maxHeight = "calc(100% - 80px)";
  });
  return html("div", { class: "split" }, upper, handle, lower);
}
