import { html } from "../shared/elements";
import { ask, isExported } from "./api";
import type { Context } from "./context";
import { makeFunctions } from "./function/functions";
import { makeOverview } from "./pages/overview";
import { makeUnits } from "./pages/units";
import { makeProfile } from "./profile/profile";
import { makeHeader } from "./shell/header";
import { Shortcuts } from "./shell/shortcuts";
import { makeSplit } from "./shell/split";
import { followSystemTheme } from "./shell/theme";
import { Store } from "./state";
import { makeTimeline } from "./timeline/timeline";

// Parts ask for data only while their page is shown.
function addPages(context: Context): void {
  const pages = {
    overview: html("div", {}),
    timeline: html("div", {}),
    units: html("div", {}),
    functions: html("div", {}),
  };
  context.store.watch(({ page }) => {
    for (const [name, element] of Object.entries(pages)) element.hidden = name !== page;
  });
  document.body.append(html("main", {}, ...Object.values(pages)));
  pages.overview.append(makeOverview(context));
  pages.timeline.append(makeSplit(makeTimeline(context), makeProfile(context)));
  if (!isExported) pages.units.append(makeUnits(context));
  pages.functions.append(makeFunctions(context));
}

async function start(): Promise<void> {
  followSystemTheme();
  const recording = await ask("recording");
  const context = { recording, store: new Store(), shortcuts: new Shortcuts() };
  document.title = `${recording.file} · wick`;
  document.body.append(makeHeader(context));
  addPages(context);
}

start().catch((error: unknown) => {
  document.body.append(html("p", { class: "warning" }, `The page cannot start: ${String(error)}`));
});
