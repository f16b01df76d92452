// The tabs beside the flame graph, and the divider between the two.
import { html } from "../../shared/elements";
import type { Site } from "../answers";
import { isExported } from "../api";
import type { Context } from "../context";
import { choices } from "../shell/controls";
import { makeDivider } from "../shell/split";
import type { State } from "../state";
import { HistogramPanel } from "./histogram";
import { NeighboursPanel } from "./neighbours";
import type { Panel } from "./panel";
import type { Question } from "./question";
import { SitesPanel } from "./sites";
import { SourcePanel } from "./source";

type Tab = [name: State["panel"], label: string, panel: Panel];
type FrameName = (site: Site) => string;

function makeTabs(context: Context, frameName: FrameName): Tab[] {
  const sites: Tab = ["sites", "Sites", new SitesPanel(context, frameName)];
  if (isExported) return [sites];
  const tabs: Tab[] = [
    sites,
    ["histogram", "Histogram", new HistogramPanel()],
    ["neighbours", "Callers and callees", new NeighboursPanel(context)],
    ["source", "Source", new SourcePanel(context)],
  ];
  const { imported, has_lines, kinds } = context.recording;
  const hasHistogram = kinds.some(({ has_histogram }) => has_histogram);
  const absent = imported ? [!has_lines && "source", !hasHistogram && "histogram"] : [];
  return tabs.filter(([name]) => !absent.includes(name));
}

export class Side {
  readonly element = html("div", { class: "side" });
  // The source keeps a width of its own.
  readonly divider = makeDivider(this.element, () =>
    this.current[0] === "source" ? "--source-width" : "--side-width",
  );
  private readonly tabs: Tab[];

  constructor(
    private readonly context: Context,
    frameName: FrameName,
  ) {
    this.tabs = makeTabs(context, frameName);
    const buttons = this.tabs.map(([panel, label]) => ({
      label,
      change: { panel },
      isOn: () => this.current[0] === panel,
    }));
    this.element.append(
      html("div", { class: "summary" }, choices(context.store, "Panel", "tabs", buttons)),
      ...this.tabs.map(([, , panel]) => panel.element),
    );
    context.store.watch(() => {
      for (const tab of this.tabs) tab[2].element.hidden = tab !== this.current;
      this.element.classList.toggle("widened", this.current[0] === "source");
    });
  }

  load(question: Question): void {
    this.current[2].load(question);
  }

  private get current(): Tab {
    const tab = (panel: string | false) => this.tabs.find(([name]) => name === panel);
    const { panel } = this.context.store.state;
    // Where there is no source, a click on a frame shows its callers.
    return tab(panel) ?? tab(panel === "source" && "neighbours") ?? this.tabs[0];
  }
}
