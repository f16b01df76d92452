// One function: its listing and its control-flow graph, which share the chosen instruction.
import { html } from "../../shared/elements";
import { isExported, type Parameters } from "../api";
import type { Annotation, StoredFunction } from "../code-answer";
import type { Context } from "../context";
import { Loader } from "../loader";
import { button, choices } from "../shell/controls";
import { makeDivider } from "../shell/split";
import type { State } from "../state";
import { Code } from "./code";
import { CodeInput, ZOOM_STEP } from "./code-input";
import { CodeListing } from "./code-listing";
import { factsText, footText, notes } from "./code-summary";
import { FlowGraph } from "./flow-graph";
import { describeBlock } from "./flow-scene";

function switchChoice(label: string, field: "intel" | "samples" | "ran", value: boolean) {
  return { label, change: { [field]: value }, isOn: (state: State) => !!state[field] === value };
}

export class CodeView {
  readonly element = html("div", { class: "code-view" });
  private readonly name = html("h1", { class: "clipped" });
  private readonly facts = html("span", { class: "facts clipped muted" });
  private readonly notes = html("div", {});
  private readonly foot = html("span", { class: "clipped" });
  private readonly status = html("output", { class: "clipped" });
  private readonly listing = new CodeListing();
  private readonly graph = new FlowGraph((block) => {
    this.context.store.set({ at: this.code?.answer.blocks[block].first }, "choose code");
  });
  private readonly figures: HTMLElement;
  private readonly extent: HTMLElement;
  private readonly loader: Loader<"annotation">;
  private answer: Annotation | undefined;
  private wanted: number | undefined;
  private code: Code | undefined;
  private chosen: number | undefined;

  constructor(private readonly context: Context) {
    const pair = (label: string, field: "samples" | "ran", off: string, on: string) =>
      choices(context.store, label, "segments", [
        switchChoice(off, field, false),
        switchChoice(on, field, true),
      ]);
    this.figures = pair("Figures", "samples", "Counts", "Samples");
    this.extent = pair("Code", "ran", "All code", "What ran");
    const flow = html("div", { class: "flow" }, this.graph.element, this.zoomButtons());
    const divider = makeDivider(flow, () => "--flow-width");
    this.element.append(
      this.toolbar(new CodeInput(context, this.listing, this.graph)),
      this.notes,
      html("div", { class: "profile-body" }, this.listing.element, divider, flow),
      html("div", { class: "flame-foot muted" }, this.foot, this.status),
    );
    this.loader = new Loader("annotation", this.element, (answer) => {
      this.accept(answer);
      return undefined;
    });
  }

  load({ id, is_counted }: StoredFunction, filter: Parameters): void {
    const { samples, intel } = this.context.store.state;
    const hasSamples = this.context.recording.kinds.some(({ name }) => name === "cpu");
    this.figures.hidden = isExported || !is_counted || !hasSamples;
    this.wanted = id;
    const of = samples && !this.figures.hidden ? "cpu" : undefined;
    this.loader.load({ ...filter, id, of, intel });
    this.draw();
  }

  private toolbar(input: CodeInput): HTMLElement {
    const { store } = this.context;
    const syntax = [switchChoice("AT&T", "intel", false), switchChoice("Intel", "intel", true)];
    return html(
      "div",
      { class: "toolbar" },
      html("div", { class: "heading" }, this.name, this.facts),
      button("Next hottest", "The next hottest block (N)", input.chooseNextHottest),
      this.extent,
      this.figures,
      ...(isExported ? [] : [choices(store, "Syntax", "segments", syntax)]),
    );
  }

  private zoomButtons(): HTMLElement {
    const zoom = (factor: number) => () => {
      this.graph.zoom(factor);
    };
    const fit = () => {
      this.graph.fit();
    };
    return html(
      "div",
      { class: "segments" },
      button("−", "Zoom out (S)", zoom(1 / ZOOM_STEP)),
      button("+", "Zoom in (W)", zoom(ZOOM_STEP)),
      button("Fit", "The whole graph (0)", fit),
    );
  }

  private accept(answer: Annotation): void {
    this.answer = answer;
    this.name.textContent = this.name.title = answer.function;
    this.facts.textContent = this.facts.title = factsText(answer);
    this.foot.textContent = footText(answer);
    this.extent.hidden = !answer.is_counted;
    this.notes.replaceChildren(...notes(answer));
    this.draw();
  }

  // Neither part can scroll while the page is hidden, so it waits for the next `load`.
  private draw(): void {
    const { answer } = this;
    const { at, ran = false, page } = this.context.store.state;
    if (!answer || answer.id !== this.wanted || page !== "functions") return;
    const kept = this.code?.answer === answer && this.code.hidesIdle === ran && this.code;
    const code = kept || new Code(answer, ran);
    const chosen = at !== undefined && at < answer.instructions.length ? at : undefined;
    if (kept && chosen === this.chosen) return;
    [this.code, this.chosen] = [code, chosen];
    const block = chosen === undefined ? undefined : code.blockOf[chosen];
    const focus = chosen ?? answer.blocks[code.hottest.at(0) ?? 0].first;
    this.listing.show(code, chosen, focus);
    this.graph.show(code, block, code.blockOf[focus]);
    const [title, rows] = block === undefined ? ["", []] : describeBlock(code, block);
    this.status.textContent = [title, ...rows.map((row) => row.join(": "))].join("  |  ");
  }
}
