// Lines between two parts that can be dragged.
import { html } from "../../shared/elements";

function followDrag(handle: HTMLElement, move: (event: PointerEvent) => void): HTMLElement {
  handle.addEventListener("pointerdown", (event) => {
    handle.setPointerCapture(event.pointerId);
    event.preventDefault();
  });
  handle.addEventListener("pointermove", (event) => {
    if (handle.hasPointerCapture(event.pointerId)) move(event);
  });
  return handle;
}

// One part above the other.
export function makeSplit(upper: HTMLElement, lower: HTMLElement): HTMLElement {
  const handle = followDrag(html("div", { class: "handle", role: "separator" }), (event) => {
    upper.style.height = `${event.clientY - upper.getBoundingClientRect().top}px`;
    upper.style.maxHeight = "calc(100% - 80px)";
  });
  return html("div", { class: "split" }, upper, handle, lower);
}

// For the left edge of `right`, which gets its width in the CSS variable that `variable` names.
export function makeDivider(right: HTMLElement, variable: () => string): HTMLElement {
  const attributes = { class: "divider", role: "separator", "aria-orientation": "vertical" };
  return followDrag(html("div", attributes), (event) => {
    const width = Math.max(0, right.getBoundingClientRect().right - event.clientX);
    right.style.setProperty(variable(), `${width}px`);
  });
}
