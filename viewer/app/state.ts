// All that the page shows is decided by the fragment of its URL, so that a link restores a view
// and Back undoes a step.
import type { Measure } from "./answers";
import { queryString, type Parameters } from "./api";

export interface State {
  page: "overview" | "timeline" | "units" | "functions";
  start?: number; // the visible range; all of it if absent
  end?: number;
  from?: number; // the selected range
  to?: number;
  pid?: number;
  thread?: string;
  unit?: number;
  category?: string;
  measure: Measure;
  idle?: boolean;
  of?: string; // the recording's first kind if absent
  weight?: string;
  frames?: string;
  lines?: boolean;
  reverse?: boolean;
  collapse?: boolean;
  internals?: boolean;
  wakers?: boolean;
  alone?: boolean; // the base is left out
  scale?: string; // "shares" or "amounts" are compared; as the command line said, if absent
  zoom?: string; // names of frames, one to a line
  search?: string;
  panel: "sites" | "histogram" | "neighbours" | "source";
  function?: string; // whose callers and callees are shown
  file?: string;
  line?: number;
  sort: "memory" | "time";
  match?: string;
  code?: number; // the id of the function whose machine code is shown; else `function` names it
  at?: number; // the index of its chosen instruction
  name?: string; // what the names of the listed functions contain
  ran?: boolean; // code that never ran is left out
  samples?: boolean; // in place of counts
  intel?: boolean;
}

// The first of each is the default.
const CHOICES = {
  page: ["overview", "timeline", "units", "functions"],
  measure: ["requested", "allocated", "backing"],
  panel: ["sites", "histogram", "neighbours", "source"],
  sort: ["memory", "time"],
};
const NUMBERS = ["start", "end", "from", "to", "pid", "unit", "line", "code", "at"];
const SWITCHES = "lines reverse collapse internals wakers idle ran samples intel alone".split(" ");
const TEXTS = "thread category of weight frames zoom search function file match name scale".split(" ");

// Chooses the page of an empty fragment, and those that there are. Call it before making a store.
export function offerPages(pages: State["page"][]): void {
  CHOICES.page = pages;
}

function parse(fragment: string): State {
  const given = new URLSearchParams(fragment.slice(1));
  const state: Parameters = {};
  for (const [name, choices] of Object.entries(CHOICES))
    state[name] = choices.find((choice) => choice === given.get(name)) ?? choices[0];
  for (const [name, text] of given) {
    if (NUMBERS.includes(name) && /^\d+$/.test(text)) state[name] = Number(text);
    if (SWITCHES.includes(name)) state[name] = true;
    if (TEXTS.includes(name) && text) state[name] = text;
  }
  return state as unknown as State;
}

export function fragmentOf(state: Partial<State>): string {
  const parameters: Parameters = { ...state };
  for (const [name, choices] of Object.entries(CHOICES))
    if (parameters[name] === choices[0]) parameters[name] = undefined;
  return `#${queryString(parameters)}`;
}

export function filterOf(state: State): Parameters {
  const { from, to, pid, thread, unit, category, measure, idle } = state;
  return { from, to, pid, thread, unit, category, measure, idle };
}

// Browsers refuse more than a few changes of the URL in a second.
const URL_DELAY_MS = 150;

export class Store {
  state = parse(location.hash);
  private readonly listeners: ((state: State) => void)[] = [];
  private timer: number | undefined;
  private gesture: string | undefined;

  constructor() {
    window.addEventListener("popstate", () => {
      clearTimeout(this.timer);
      this.timer = this.gesture = undefined;
      this.show(location.hash);
    });
  }

  // `undefined` removes a field. Successive changes with the same `gesture`, such as the steps of a
  // zoom or the letters of a search, are one step for Back.
  set(change: Partial<State>, gesture?: string): void {
    const fragment = fragmentOf({ ...this.state, ...change });
    if (fragment === fragmentOf(this.state)) return;
    if (gesture && gesture === this.gesture) {
      this.timer ??= setTimeout(this.writeUrl, URL_DELAY_MS);
    } else {
      if (this.timer !== undefined) this.writeUrl();
      history.pushState(null, "", fragment);
    }
    this.gesture = gesture;
    this.show(fragment);
  }

  // Calls `listener` now and after each change.
  watch(listener: (state: State) => void): void {
    this.listeners.push(listener);
    listener(this.state);
  }

  private readonly writeUrl = (): void => {
    clearTimeout(this.timer);
    this.timer = undefined;
    history.replaceState(null, "", fragmentOf(this.state));
  };

  private show(fragment: string): void {
    this.state = parse(fragment);
    for (const listener of this.listeners) listener(this.state);
  }
}
