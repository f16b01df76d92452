// The flame graph with what stands around it: the total, caveats, zoom and the key of colours.
import { formatSides } from "../../shared/change";
import { html } from "../../shared/elements";
import { formatQuantity, formatShare } from "../../shared/quantity";
import type { Site, Tree } from "../answers";
import { isExported, queryString, type Parameters } from "../api";
import type { Context } from "../context";
import { CodeLink } from "../function/code-link";
import { Loader } from "../loader";
import { placeText } from "../places";
import { button } from "../shell/controls";
import { onThemeChange } from "../shell/theme";
import { FlameGraph } from "./flame-graph";
import { FlameInput } from "./flame-input";
import { Frames } from "./frames";
import { kindTitle } from "./kinds";
import { colourKey } from "./palette";
import type { Question } from "./question";
import { caveatList, emptiness, totalText } from "./summary";

// So that dragging the divider does not ask again at each pixel.
const COLUMN_STEP = 256;
const MOST_COLUMNS = 16384;
// A request's line has a limit. The page follows the rest of a longer path by itself.
const LONGEST_SENT_ZOOM = 500_000;

const BACKING_NOTE = "a process's backing has no stacks, so these are allocated bytes";
const EXPORT_NOTE = "The smallest frames are left out of an exported page";

function sentZoom(zoom: string): string {
  let length = 0;
  const fits = (name: string) => (length += queryString({ name }).length) < LONGEST_SENT_ZOOM;
  return zoom.split("\n").filter(fits).join("\n");
}

// In a comparison, `part` is of both sides together.
function weigh({ total, unit }: Tree, part: number, current: number | undefined): string {
  const format = (value: number) => formatQuantity(value, unit);
  if (current !== undefined) return formatSides(part - current, current, format);
  return `${formatShare(part, total)} · ${format(part)}`;
}

export class Flame {
  readonly element = html("div", { class: "flame" });
  readonly matched = html("output", { class: "matched" });
  private readonly total = html("span", { class: "total clipped" });
  private readonly caveats = html("div", {});
  private readonly key = html("span", { class: "colour-key" });
  private readonly zoomed = html("span", { class: "zoomed clipped" });
  private readonly reset: HTMLElement;
  private readonly codeLink: CodeLink;
  private readonly graph: FlameGraph;
  private readonly loader: Loader<"tree">;
  private shown: { frames: Frames; parameters: Parameters } | undefined;
  private replacesBacking = false;

  constructor(
    private readonly context: Context,
    onResize: () => void,
    private readonly onAnswer: (tree: Tree) => void,
  ) {
    this.graph = new FlameGraph(onResize);
    new FlameInput(context, this.graph);
    this.codeLink = new CodeLink(context);
    this.reset = button("Reset zoom", "Backspace", () => {
      context.store.set({ zoom: undefined });
    });
    const note = isExported ? [html("span", { class: "clipped" }, EXPORT_NOTE)] : [];
    this.element.append(
      html("div", { class: "summary" }, this.total, this.codeLink.element, this.reset),
      this.caveats,
      this.graph.element,
      html("div", { class: "flame-foot muted" }, this.key, ...note, this.zoomed),
    );
    this.loader = new Loader("tree", this.element, (tree, asked) => this.accept(tree, asked));
    onThemeChange(() => {
      if (this.shown) this.key.replaceChildren(...colourKey(this.shown.frames.tree));
    });
  }

  load({ query, comparing, replacesBacking }: Question): void {
    if (!this.graph.width) return;
    const { state } = this.context.store;
    const { lines, reverse, collapse, internals, wakers, search, zoom = "" } = state;
    const steps = Math.ceil((this.graph.width * devicePixelRatio) / COLUMN_STEP);
    const columns = Math.min(MOST_COLUMNS, steps * COLUMN_STEP);
    const shape = { lines, reverse, collapse, internals, wakers, search, columns };
    this.replacesBacking = replacesBacking;
    const view = isExported ? {} : { ...shape, zoom: sentZoom(zoom) };
    this.loader.load({ ...query, ...comparing, ...view });
    this.draw();
  }

  // What the graph calls a site's function. A site lacks the types that a JIT's frame may have.
  frameName(site: Site): string {
    const place = this.context.store.state.lines && site.line ? ` (${placeText(site)})` : "";
    const plain = site.function + place;
    if (!this.shown || this.shown.frames.tree.texts.includes(plain)) return plain;
    const { frames } = this.shown;
    const typed = frames.rows.flat().filter((node) => {
      const { name, file } = frames.frame(node);
      return file === site.file && name.startsWith(`${site.function}(`) && name.endsWith(place);
    });
    const node = frames.widest(typed);
    return node ? frames.name(node) : plain;
  }

  private accept(tree: Tree, parameters: Parameters): string | undefined {
    this.onAnswer(tree);
    this.matched.textContent = "";
    if (parameters.of !== this.shown?.parameters.of) this.graph.element.scrollTop = 0;
    this.shown = tree.value[0] ? { frames: new Frames(tree), parameters } : undefined;
    if (!this.shown) return emptiness(tree);
    const title = html("strong", {}, `${kindTitle(String(parameters.of), tree.sampled)}: `);
    this.total.replaceChildren(title, totalText(tree, parameters));
    this.total.title = this.total.textContent ?? "";
    this.key.replaceChildren(...colourKey(tree));
    this.draw();
    return undefined;
  }

  private draw(): void {
    if (!this.shown) return;
    const { state } = this.context.store;
    const { frames, parameters } = this.shown;
    const { value, changes, caveats } = frames.tree;
    const search = isExported ? state.search : parameters.search;
    const matches = search ? frames.search(String(search), !isExported) : undefined;
    const bound = isExported ? "at least " : "";
    this.matched.textContent = matches ? `Matched ${bound}${weigh(frames.tree, matches.total, matches.current)}` : "";
    const notes = this.replacesBacking ? [BACKING_NOTE] : [];
    this.caveats.replaceChildren(...caveatList([...notes, ...caveats]));
    this.graph.show(frames, matches, state);
    this.codeLink.show(frames);
    const zoom = this.graph.scene?.zoom ?? 0;
    this.reset.hidden = !state.zoom;
    const both = changes ? changes.base_value[zoom] + changes.value[zoom] : value[zoom];
    const weight = weigh(frames.tree, both, changes?.value[zoom]);
    this.zoomed.textContent = zoom ? `Zoomed to ${weight}: ${frames.label(zoom)}` : "";
  }
}
