// Runs the keys, and lists them with the gestures of the mouse.
import { html } from "../../shared/elements";

export interface Shortcut {
  group: string;
  keys: string[]; // as KeyboardEvent.key has them; or a gesture in words, if there is no `run`
  text: string;
  run?: (event: KeyboardEvent) => void;
  part?: HTMLElement; // it works only while this is shown
}

const SYMBOLS: Record<string, string> = {
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  Escape: "Esc",
};

export class Shortcuts {
  private readonly all: Shortcut[] = [];
  private readonly dialog = html("dialog", { class: "keys", "aria-label": "Shortcuts" });

  constructor() {
    document.body.append(this.dialog);
    this.dialog.addEventListener("click", () => {
      this.dialog.close();
    });
    document.addEventListener("keydown", (event) => {
      this.press(event);
    });
  }

  add(...shortcuts: Shortcut[]): void {
    this.all.push(...shortcuts);
  }

  showKey(): void {
    const groups = [...new Set(this.all.map((shortcut) => shortcut.group))];
    this.dialog.replaceChildren(...groups.map((group) => this.describe(group)));
    this.dialog.showModal();
  }

  private describe(group: string): HTMLElement {
    const rows = this.all
      .filter((shortcut) => shortcut.group === group)
      .flatMap(({ keys, text, run }) => [
        html("dt", {}, ...keys.map((key) => html(run ? "kbd" : "span", {}, SYMBOLS[key] ?? key))),
        html("dd", {}, text),
      ]);
    return html("section", {}, html("h2", {}, group), html("dl", {}, ...rows));
  }

  private press(event: KeyboardEvent): void {
    const isTyping = event.target instanceof Element && event.target.matches("input, select");
    if (isTyping || this.dialog.open || event.ctrlKey || event.metaKey || event.altKey) return;
    const shortcut = this.all.find(
      ({ keys, run, part }) => run && keys.includes(event.key) && part?.offsetParent !== null,
    );
    if (!shortcut) return;
    event.preventDefault();
    shortcut.run?.(event);
  }
}
