// What a page adds when it has a base to compare with.
import { formatDifference, formatRatio, type Verdict } from "../../shared/change";
import type { Recording } from "../answers";
import type { Parameters } from "../api";
import type { Context } from "../context";
import { button, choices } from "../shell/controls";
import type { State } from "../state";
import { figure } from "./panel";

export function comparingOf({ base }: Recording, { alone, scale }: State): Parameters {
  if (!base || alone) return {};
  return { diff: true, normalize: scale ? scale === "shares" : base.normalizes };
}

export function comparingControls({ recording, store }: Context): HTMLElement[] {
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
  const isNormalized = () => Boolean(comparingOf(recording, store.state).normalize);
  const normalize = button("Normalize", "Scale the base to the same total: compare shares", () => {
    store.set({ scale: isNormalized() ? "amounts" : "shares" });
  });
  store.watch(({ alone }) => {
    normalize.setAttribute("aria-pressed", String(isNormalized()));
    normalize.hidden = Boolean(alone);
  });
  return [choices(store, "Comparison", "segments", views), normalize];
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
