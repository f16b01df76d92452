// Chooses what is weighed and the shape of the tree.
import { html } from "../../shared/elements";
import { isExported } from "../api";
import type { Context } from "../context";
import { button, searchField } from "../shell/controls";
import type { State } from "../state";
import { comparingControls } from "./comparing";
import { GROUP } from "./flame-input";
import { kindOf, kindTitle, ownWeight } from "./kinds";

const SWITCHES = [
  ["reverse", "Reverse", "Put the innermost frames at the top"],
  ["collapse", "Collapse recursion", "Merge a frame into its outer occurrence"],
  ["lines", "By line", "A frame for each line, not each function"],
  ["internals", "Runtime internals", "Show the frames of a runtime's plumbing"],
  ["wakers", "Wakers", "Add the stack that ended each wait"],
  ["idle", "Idle", "Include the time that idle workers wait for work"],
] as const;
const OF_WAITS: string[] = ["wakers", "idle"];
const OF_RECORDINGS = ["internals", ...OF_WAITS];

// A zoom is a path in one tree, and means nothing in another.
function reshape({ store }: Context, change: Partial<State>): void {
  store.set({ ...change, zoom: undefined });
}

function menu(label: string, pick: (value: string) => void): HTMLSelectElement {
  const select = html("select", { "aria-label": label, title: label });
  // Focus that stays on a menu keeps the page's keys from working, but a keyboard needs it there.
  let isPointedAt = false;
  select.addEventListener("pointerdown", () => (isPointedAt = true));
  select.addEventListener("blur", () => (isPointedAt = false));
  select.addEventListener("change", () => {
    pick(select.value);
    if (isPointedAt) select.blur();
  });
  return select;
}

function kindMenu(context: Context): HTMLElement {
  const { recording, store } = context;
  const select = menu("Kind", (of) => {
    reshape(context, { of, weight: undefined, frames: undefined });
  });
  select.className = "kind";
  for (const { name, sampled } of recording.kinds)
    select.append(new Option(kindTitle(name, sampled), name));
  store.watch((state) => (select.value = kindOf(recording, state).name));
  return select;
}

function weightMenu(context: Context): HTMLElement {
  const { recording, store } = context;
  const select = menu("Weight", (weight) => {
    store.set({ weight: select.selectedIndex ? weight : undefined });
  });
  store.watch((state) => {
    const kind = kindOf(recording, state);
    const weights = [...new Set([ownWeight(kind), ...kind.weights])];
    if (weights.join() !== [...select.options].map(({ value }) => value).join())
      select.replaceChildren(...weights.map((weight) => new Option(`by ${weight}`, weight)));
    select.selectedIndex = Math.max(0, weights.indexOf(state.weight ?? ""));
    select.hidden = weights.length < 2;
  });
  return select;
}

function switches(context: Context): HTMLElement[] {
  const { imported, has_lines } = context.recording;
  const absent = imported ? [...OF_RECORDINGS, !has_lines && "lines"] : [];
  const offered = SWITCHES.filter(([field]) => !absent.includes(field));
  return offered.map(([field, label, title]) => {
    const element = button(label, title, () => {
      // Frames have other names when they are lines.
      const forgotten = field === "lines" ? { function: undefined } : {};
      reshape(context, { [field]: !context.store.state[field], ...forgotten });
    });
    context.store.watch((state) => {
      element.setAttribute("aria-pressed", String(state[field] ?? false));
      element.hidden =
        OF_WAITS.includes(field) && kindOf(context.recording, state).name !== "off-cpu";
    });
    return element;
  });
}

export class Toolbar {
  readonly element = html("div", { class: "toolbar" });
  private readonly frameButtons: HTMLElement[];

  constructor(context: Context, matched: HTMLElement) {
    this.frameButtons = ["Code", "Scopes"].map((label) =>
      button(label, `Stacks of ${label.toLowerCase()}`, () => {
        reshape(context, { frames: label.toLowerCase() });
      }),
    );
    const look = { class: "segments", role: "group", "aria-label": "Frames" };
    const { has_scopes, imported } = context.recording;
    const frames = has_scopes && !imported ? [html("div", look, ...this.frameButtons)] : [];
    const shapes = isExported ? [] : [weightMenu(context), ...frames, ...switches(context)];
    const search = searchField(context.store, "search", "Search frames");
    const spacer = html("span", { class: "spacer" });
    this.element.append(kindMenu(context), ...comparingControls(context), ...shapes, spacer, matched, search);
    const run = () => {
      search.focus();
      search.select();
    };
    context.shortcuts.add({ group: GROUP, keys: ["/"], text: "Search", run, part: search });
  }

  // Which frames a kind has by default depends on the selection, so the answer tells.
  showFrames(areScopes: boolean): void {
    const [code, scopes] = this.frameButtons;
    code.setAttribute("aria-pressed", String(!areScopes));
    scopes.setAttribute("aria-pressed", String(areScopes));
  }
}
