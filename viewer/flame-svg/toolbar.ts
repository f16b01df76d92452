// The search box and the buttons. They stay in the window while a tall graph scrolls.
import { html, svg } from "../shared/elements";
import { byId, visibleArea } from "./dom";
import type { Settings } from "./settings";

export class Toolbar {
  readonly search = html("input", {
    id: "search",
    placeholder: "Search (press /)",
    "aria-label": "Search frames by regular expression",
    title: "A regular expression. Enter zooms to each match in turn.",
    spellcheck: "false",
    autocomplete: "off",
  });
  readonly matched = html("output", { id: "matched" });
  readonly rows = html("button", { id: "rows" });
  readonly reset = html("button", { id: "reset", title: "Escape" }, "Reset zoom");

  constructor(settings: Settings) {
    const { left, top, width, toolbarHeight } = settings;
    const bar = html("div", { id: "toolbar" }, this.search, this.matched, this.rows, this.reset);
    // The margin leaves the marks of cut stacks uncovered.
    const size = { width, height: toolbarHeight - 6 };
    const holder = svg("foreignObject", { x: left, ...size }, bar);
    const follow = () => {
      holder.setAttribute("y", String(Math.max(top - toolbarHeight, visibleArea().top)));
    };
    byId("hint").remove();
    byId("flame").append(holder);
    window.addEventListener("scroll", follow);
    follow();
  }
}
