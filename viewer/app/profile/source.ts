// The chosen source file, with what each of its lines costs.
import { html } from "../../shared/elements";
import type { Source } from "../answers";
import type { Parameters } from "../api";
import type { Context } from "../context";
import { Loader } from "../loader";
import { baseName } from "../places";
import { button } from "../shell/controls";
import { filterOf } from "../state";
import { editOnRightClick } from "./editor";
import { GROUP } from "./flame-input";
import { Listing } from "./listing";
import { ListingView } from "./listing-view";
import { clipped, Hinted, type Panel } from "./panel";
import type { Question } from "./question";
import { shortName } from "./short-name";
import { caveatList } from "./summary";

const CHANGED =
  "this file has changed since it was recorded, so the figures may be beside the wrong lines";
const ORIGINS: Partial<Record<Source["state"], string>> = {
  embedded: "stored in the recording",
  unchecked: "not checked for changes",
};

function warnings({ state, reason }: Source): string[] {
  if (state === "changed") return [CHANGED];
  return state === "unavailable" ? [reason ?? "the file is unavailable"] : [];
}

export class SourcePanel extends Hinted implements Panel {
  private readonly path = html("span", { class: "source-path" });
  private readonly warnings = html("div", {});
  private readonly view = new ListingView();
  private readonly loader = new Loader("source", this.content, (source, asked) => {
    this.accept(source, asked);
    return undefined;
  });
  private listing: Listing | undefined;
  private shownLine: number | undefined;

  constructor(private readonly context: Context) {
    super("source");
    const run = () => {
      this.chooseNextCostliest();
    };
    const text = "The source's next costliest line";
    const next = button("Next costliest", `${text} (N)`, run);
    context.shortcuts.add({ group: GROUP, keys: ["n"], text, run, part: this.content });
    const head = html("div", { class: "source-head" }, this.path, next);
    this.content.append(head, this.warnings, this.view.element);
    this.view.element.addEventListener("click", (event) => {
      const line = this.view.lineUnder(event);
      // A click also ends a drag that selects text, which drawing the rows again would undo.
      if (line && getSelection()?.type !== "Range") context.store.set({ line }, "choose a line");
    });
    editOnRightClick(context, this.view.element, (event) => {
      const line = this.view.lineUnder(event);
      return line && this.listing ? { file: this.listing.file, line } : undefined;
    });
  }

  // It has several kinds at once, and the server applies each part of the filter where it can.
  load({ kind }: Question): void {
    const { state } = this.context.store;
    const { file, line, function: name } = state;
    const hint = name
      ? `The recording has no source file for ${shortName(name)}.`
      : "Click a frame or a site to see its source.";
    if (this.setHint(file ? "" : hint)) return;
    this.loader.load({ ...filterOf(state), of: kind.name, file });
    if (file === this.listing?.file && line !== this.shownLine) this.showLine();
  }

  private accept(source: Source, { file, of }: Parameters): void {
    const path = String(file);
    const origin = ORIGINS[source.state];
    this.path.replaceChildren(
      html("strong", {}, baseName(path)),
      clipped(path.slice(0, -baseName(path).length), "muted", path),
      ...(origin ? [html("span", { class: "remark" }, origin)] : []),
    );
    this.warnings.replaceChildren(...caveatList([...warnings(source), ...source.caveats]));
    this.listing = new Listing(path, source, String(of));
    this.showLine();
  }

  private showLine(): void {
    this.shownLine = this.context.store.state.line;
    if (this.listing) this.view.show(this.listing, this.shownLine);
  }

  private chooseNextCostliest(): void {
    const { store } = this.context;
    const ranking = this.listing?.ranking() ?? [];
    const next = (ranking.indexOf(store.state.line ?? 0) + 1) % ranking.length;
    if (ranking.length) store.set({ line: ranking[next] }, "choose a line");
  }
}
