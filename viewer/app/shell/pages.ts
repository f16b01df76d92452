// Which pages a file has something for.
import type { Recording } from "../answers";
import { isExported } from "../api";
import type { State } from "../state";

// Of the tracks, an exported page has only memory.
export function hasTimeline({ end, imported }: Recording): boolean {
  return end > 0 && !(imported && isExported);
}

// With their labels. The first is the one that opens.
export function pagesOf(recording: Recording): [State["page"], string][] {
  const { imported, base, processes, compilations, functions } = recording;
  const label = base ? "Changes" : hasTimeline(recording) ? "Timeline" : "Flame graph";
  const pages: [State["page"], string][] = [["timeline", label]];
  if (!imported) pages.splice(base ? 1 : 0, 0, ["overview", "Overview"]);
  const hasUnits = !imported || (recording.end > 0 && processes + compilations > 1);
  if (hasUnits && (base || !isExported)) pages.push(["units", "Units"]);
  if (functions.length) pages.push(["functions", "Functions"]);
  return pages;
}
