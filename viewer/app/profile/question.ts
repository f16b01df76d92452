// Turns the page's state into the query that the flame graph and the panels share.
import { html } from "../../shared/elements";
import type { Kind, Measure } from "../answers";
import { ask, isExported, queryString, type Parameters } from "../api";
import type { Context } from "../context";
import { filterOf, type State } from "../state";
import { comparingOf } from "./comparing";
import { kindOf } from "./kinds";

export interface Question {
  kind: Kind;
  query: Parameters;
  comparing: Parameters; // what the tree and the sites add to it
  replacesBacking: boolean; // with allocated bytes
}

export class Questioner {
  // It only tells that an answer is awaited.
  readonly element = html("span", { hidden: "" });
  private backing: { filter: string; measure?: Measure } | undefined;

  constructor(
    private readonly context: Context,
    private readonly onReady: () => void,
  ) {}

  // Undefined if it is not known yet, in which case `onReady` is called when it is.
  current(): Question | undefined {
    const { recording, store } = this.context;
    const { state } = store;
    const kind = kindOf(recording, state);
    const comparing = comparingOf(recording, state);
    if (isExported) return { kind, query: { of: kind.name }, comparing, replacesBacking: false };
    const category = kind.is_memory || kind.name === "regions" ? state.category : undefined;
    const measure = kind.is_memory ? this.measureWithStacks(state) : state.measure;
    if (!measure) return undefined;
    const query = {
      ...filterOf(state),
      category,
      measure: kind.is_memory ? measure : undefined,
      of: kind.name,
      weight: kind.weights.find((weight) => weight === state.weight),
      frames: recording.has_scopes ? state.frames : undefined,
    };
    return { kind, query, comparing, replacesBacking: measure !== state.measure };
  }

  // The backing of regions has stacks and that of a process has none. Which of the two a selection
  // shows depends on what is in it, so the server is asked.
  private measureWithStacks(state: State): Measure | undefined {
    if (state.measure !== "backing") return state.measure;
    const { categories } = this.context.recording;
    if (!categories.some(({ is_regions }) => is_regions)) return "allocated";
    const filter = queryString(filterOf(state));
    if (this.backing?.filter === filter) return this.backing.measure;
    if (!this.backing || this.backing.measure) void this.learn(filterOf(state));
    return undefined;
  }

  private async learn(filter: Parameters): Promise<void> {
    this.backing = { filter: queryString(filter) };
    this.element.setAttribute("aria-busy", "true");
    // If the filter is at fault, the parts that go on to use it say so.
    const peak = await ask("peak", filter).catch(() => undefined);
    this.backing.measure = peak?.measure ?? "backing";
    this.element.setAttribute("aria-busy", "false");
    this.onReady();
  }
}
