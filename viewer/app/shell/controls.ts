// The few controls that the page is made of. Each follows the state by itself.
import { html } from "../../shared/elements";
import type { State, Store } from "../state";

export function button(label: string, title: string, run: () => void): HTMLButtonElement {
  const element = html("button", { type: "button", title }, label);
  element.addEventListener("click", run);
  return element;
}

export interface Choice {
  label: string;
  title?: string;
  change: Partial<State>;
  isOn: (state: State) => boolean;
}

export function choiceButton(store: Store, choice: Choice): HTMLButtonElement {
  const element = button(choice.label, choice.title ?? "", () => {
    store.set(choice.change);
  });
  store.watch((state) => {
    element.setAttribute("aria-pressed", String(choice.isOn(state)));
  });
  return element;
}

// `look` is "segments" or "tabs".
export function choices(store: Store, label: string, look: string, all: Choice[]): HTMLElement {
  const buttons = all.map((choice) => choiceButton(store, choice));
  return html("div", { class: look, role: "group", "aria-label": label }, ...buttons);
}

export function searchField(store: Store, field: "search" | "match" | "name", hint: string) {
  const input = html("input", { type: "search", placeholder: hint, "aria-label": hint });
  input.spellcheck = false;
  input.addEventListener("input", () => {
    store.set({ [field]: input.value }, field);
  });
  input.addEventListener("keydown", (event) => {
    if (event.key === "Enter" || (event.key === "Escape" && !input.value)) input.blur();
  });
  store.watch((state) => {
    if (input.value !== (state[field] ?? "")) input.value = state[field] ?? "";
  });
  return input;
}

// A share as a bar, for a table's cell.
export function meter(part: number, whole: number): HTMLElement {
  const bar = html("i", {});
  bar.style.width = `${whole ? Math.min(100, (100 * part) / whole) : 0}%`;
  return html("span", { class: "meter" }, bar);
}
