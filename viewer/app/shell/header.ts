// The top of the page: what was recorded, the pages, the filters that are on, and what is missing.
import { html, svg } from "../../shared/elements";
import { formatCount, formatQuantity } from "../../shared/quantity";
import type { Recording } from "../answers";
import { ask } from "../api";
import type { Context } from "../context";
import { fragmentOf, type State, type Store } from "../state";
import { button, choices } from "./controls";
import { pagesOf } from "./pages";
import { toggleTheme } from "./theme";

const FLAME = "M8 0C9 4 14 6 14 11.5a6 6 0 0 1-12 0C2 9 3.5 7.5 4.5 6.5 5 8 5.5 8.5 6 9 5.5 5 6.5 2 8 0Z";

function chip(store: Store, text: string, removal: Partial<State>): HTMLElement {
  const element = button("", `${text}: click to remove this filter`, () => {
    store.set(removal);
  });
  element.className = "chip";
  element.append(html("span", { class: "clipped" }, text), "×");
  return element;
}

function unitChip(store: Store, id: number, names: Map<number, string>): HTMLElement {
  const element = chip(store, names.get(id) ?? `unit ${id}`, { unit: undefined });
  if (names.has(id)) return element;
  ask("units", { id }).then(
    ({ rows }) => {
      names.set(id, rows.length ? `unit ${id}: ${rows[0].name}` : `unit ${id}`);
      element.replaceWith(unitChip(store, id, names));
    },
    // The parts that use the filter say what is wrong with it.
    () => undefined,
  );
  return element;
}

function makeChips({ store, recording }: Context): HTMLElement {
  const chips = html("div", { class: "chips" });
  const unitNames = new Map<number, string>();
  const time = (value: number) => formatQuantity(value, "nanoseconds");
  store.watch(({ page, from, to, unit, pid, thread, category }) => {
    chips.hidden = page !== "timeline" && page !== "functions";
    chips.replaceChildren();
    if (unit !== undefined) chips.append(unitChip(store, unit, unitNames));
    if (pid !== undefined) chips.append(chip(store, `process ${pid}`, { pid: undefined }));
    if (thread) chips.append(chip(store, `thread ${thread}`, { thread: undefined }));
    if (category) chips.append(chip(store, category, { category: undefined }));
    if (from === undefined && to === undefined) return;
    const text = `${time((to ?? recording.end) - (from ?? 0))} from ${time(from ?? 0)}`;
    chips.append(chip(store, text, { from: undefined, to: undefined }));
  });
  return chips;
}

// Only what makes figures fall short. The overview has all the notes.
function makeLossBadge({ recording }: Context): HTMLElement[] {
  const lost = recording.lost_events ? `${formatCount(recording.lost_events)} events lost` : "";
  const text = [recording.complete ? "" : "recording cut off", lost].filter(Boolean).join(", ");
  const title = recording.caveats.join("\n");
  return text ? [html("a", { class: "warning badge", href: fragmentOf({ page: "overview" }), title }, `⚠ ${text}`)] : [];
}

function subjectOf({ file, command, imported, base }: Recording): string {
  const files = base && base.file !== file ? `${base.file} → ${file}` : imported && file;
  return [files, imported, command].filter(Boolean).join(" · ");
}

export function makeHeader(context: Context): HTMLElement {
  const { recording, store, shortcuts } = context;
  const pages = pagesOf(recording);
  const showKey = () => {
    shortcuts.showKey();
  };
  shortcuts.add(
    ...pages.map(([page, label], index) => ({
      group: "Anywhere",
      keys: [String(index + 1)],
      text: label,
      run: () => {
        store.set({ page });
      },
    })),
    { group: "Anywhere", keys: ["t"], text: "Light or dark", run: toggleTheme },
    { group: "Anywhere", keys: ["?"], text: "This key", run: showKey },
  );
  const tabs = pages.map(([page, label]) => ({
    label,
    change: { page },
    isOn: (state: State) => state.page === page,
  }));
  const subject = subjectOf(recording);
  const flame = svg("svg", { viewBox: "0 0 16 18" }, svg("path", { d: FLAME }));
  return html(
    "header",
    {},
    html("a", { class: "logo", href: "#" }, flame, "wick"),
    choices(store, "Page", "tabs", tabs),
    makeChips(context),
    html("code", { class: "command clipped muted", title: subject }, subject),
    ...makeLossBadge(context),
    button("◐", "Light or dark (T)", toggleTheme),
    button("?", "Shortcuts", showKey),
  );
}
