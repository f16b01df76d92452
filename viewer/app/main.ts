import { html } from "../shared/elements";
import { ask, isExported } from "./api";
import type { Context } from "./context";
import { makeFunctions } from "./function/functions";
import { makeOverview } from "./pages/overview";
import { makeUnitChanges } from "./pages/unit-changes";
import { makeUnits } from "./pages/units";
import { makeProfile } from "./profile/profile";
import { makeHeader } from "./shell/header";
import { pagesOf } from "./shell/pages";
import { Shortcuts } from "./shell/shortcuts";
import { makeSplit } from "./shell/split";
import { followSystemTheme } from "./shell/theme";
import { offerPages, Store } from "./state";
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
  const timeline = makeTimeline(context);
  const profile = makeProfile(context);
  pages.timeline.append(timeline ? makeSplit(timeline, profile) : profile);
  if (context.recording.base) pages.units.append(makeUnitChanges(context));
  else if (!isExported) pages.units.append(makeUnits(context));
  pages.functions.append(makeFunctions(context));
}

async function start(): Promise<void> {
  followSystemTheme();
  const recording = await ask("recording");
  offerPages(pagesOf(recording).map(([page]) => page));
  const context = { recording, store: new Store(), shortcuts: new Shortcuts() };
  document.title = `${recording.file} · wick`;
  document.body.append(makeHeader(context));
  addPages(context);
}

start().catch((error: unknown) => {
  document.body.append(html("p", { class: "warning" }, `The page cannot start: ${String(error)}`));
});
