// What a page adds when it has a base to compare with.
import { formatDifference, formatRatio, type Verdict } from "../../shared/change";
import type { Recording } from "../answers";
import type { Parameters } from "../api";
import type { Context } from "../context";
import { button, choices } from "../shell/controls";
import type { State } from "../state";
import { figure } from "./panel";

export function isNormalized({ base }: Recording, { scale }: State): boolean {
  return scale ? scale === "shares" : Boolean(base?.normalizes);
}

export function comparingOf(recording: Recording, state: State): Parameters {
  if (!recording.base || state.alone) return {};
  return { diff: true, normalize: isNormalized(recording, state) };
}

export function normalizeButton({ recording, store }: Context): HTMLElement {
  const element = button("Normalize", "Scale the base to the same total: compare shares", () => {
    store.set({ scale: isNormalized(recording, store.state) ? "amounts" : "shares" });
  });
  store.watch((state) => {
    element.setAttribute("aria-pressed", String(isNormalized(recording, state)));
    element.hidden = state.page === "timeline" && Boolean(state.alone);
  });
  return element;
}

export function comparingControls(context: Context): HTMLElement[] {
  const { recording, store } = context;
  if (!recording.base) return [];
  const view = (label: string, title: string, alone: boolean) => ({
    label,
    title,
    change: { alone },
    isOn: (state: State) => Boolean(state.alone) === alone,
  });
  const views = [
    view("Changes", `What changed since ${recording.base.file}`, false),
    view("Current", `${recording.file} alone`, true),
  ];
  return [choices(store, "Comparison", "segments", views), normalizeButton(context)];
}

// The difference and its ratio. Without a verdict, any difference is real.
export function changeCells(
  base: number,
  current: number,
  format: (value: number) => string,
  verdict?: Verdict,
): HTMLElement[] {
  const isReal = base !== current && verdict !== "noise" && verdict !== "same";
  const look = isReal ? (current > base ? "grew" : "shrank") : "muted";
  return [
    figure(formatDifference(base, current, format), isReal ? `change value ${look}` : "change muted"),
    figure(verdict === "noise" ? "noise" : formatRatio(base, current), `ratio ${look}`),
  ];
}
