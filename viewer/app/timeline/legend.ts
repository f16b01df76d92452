// The categories of memory: their colours, and the buttons that choose one.
import { html } from "../../shared/elements";
import type { Memory, Recording } from "../answers";
import { isExported } from "../api";
import type { Context } from "../context";
import { button } from "../shell/controls";
import { SERIES_COUNT, colour, seriesName } from "../shell/theme";
import type { State } from "../state";


// `valueOf` gives a variable of the theme. When the series are used up they come again, mixed with
// the text's colour and then with the surface's.
function nthColour(index: number, valueOf: (name: string) => string): string {
  const series = valueOf(seriesName(index));
  const round = Math.floor(index / SERIES_COUNT) % 3;
  if (!round) return series;
  return `color-mix(in srgb, ${series} 55%, ${valueOf(round === 1 ? "text" : "surface")})`;
}

// A category keeps its colour whatever else is in view. The two accounts are never drawn together,
// so each starts from the first colour.
export function categoryColours({ categories }: Recording, valueOf = colour): Map<string, string> {
  const counts = [0, 0];
  const next = (isRegions: boolean) => nthColour(counts[Number(isRegions)]++, valueOf);
  return new Map(categories.map(({ name, is_regions }) => [name, next(is_regions)]));
}

// Only some kinds have categories, so from any other the flame graph turns to the peak.
function choosing({ recording, store }: Context, category: string | undefined): Partial<State> {
  const { of } = store.state;
  const kind = recording.kinds.find(({ name }) => name === of);
  const isOfRegions = recording.categories.some((one) => one.name === category && one.is_regions);
  const canStay = !category || kind?.is_memory || (of === "regions" && isOfRegions);
  return { category, of: canStay ? of : "peak", zoom: undefined, weight: undefined };
}

export class Legend {
  readonly element = html("div", { class: "legend", role: "group", "aria-label": "Categories" });
  private readonly all: HTMLButtonElement;
  private readonly entries = new Map<string, HTMLElement>();
  private readonly hasRegions: boolean;

  constructor(private readonly context: Context) {
    const { categories } = context.recording;
    const colours = categoryColours(context.recording, (name) => `var(--${name})`);
    this.hasRegions = categories.some((category) => category.is_regions);
    this.all = button("All", "Show all categories", () => {
      context.store.set(choosing(context, undefined));
    });
    this.all.hidden = isExported;
    const [regions, process] = [true, false].map((isRegions) =>
      categories
        .filter((category) => category.is_regions === isRegions)
        .map(({ name }) => this.addEntry(name, colours.get(name) ?? "")),
    );
    const hasBoth = regions.length && process.length && !isExported;
    const divider = hasBoth ? [html("span", { class: "divider muted" }, "Process")] : [];
    this.element.append(this.all, ...regions, ...divider, ...process);
    context.store.watch(({ category }) => {
      this.all.setAttribute("aria-pressed", String(!category));
      if (isExported) return;
      for (const [name, entry] of this.entries)
        entry.setAttribute("aria-pressed", String(name === category));
    });
  }

  // Marks the categories that the chart has.
  show(memory: Memory): void {
    const drawn = new Set(memory.categories.map(({ name }) => name));
    for (const [name, entry] of this.entries) {
      entry.classList.toggle("absent", !drawn.has(name));
      entry.hidden = isExported && !drawn.has(name);
    }
    if (!this.context.store.state.category)
      this.all.textContent = memory.is_regions ? "All regions" : "All";
    else if (this.hasRegions) this.all.textContent = "All regions";
  }

  private addEntry(name: string, style: string): HTMLElement {
    const { store } = this.context;
    const choose = () => {
      store.set(choosing(this.context, store.state.category === name ? undefined : name));
    };
    const entry = isExported ? html("span", {}) : button("", `Show only ${name}`, choose);
    const swatch = html("i", {});
    swatch.style.color = style;
    entry.className = "key";
    entry.append(swatch, html("span", { class: "clipped" }, name));
    this.entries.set(name, entry);
    return entry;
  }
}
