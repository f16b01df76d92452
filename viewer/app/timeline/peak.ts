// The button that marks the selection's peak, and leads to who holds it.
import { html } from "../../shared/elements";
import { formatQuantity } from "../../shared/quantity";
import type { Measure, Peak } from "../answers";
import { isExported } from "../api";
import { Loader } from "../loader";
import { button } from "../shell/controls";
import { showNotice } from "../shell/overlays";
import { filterOf, type State } from "../state";
import { clamp, type Axis } from "./axis";
import { snap } from "./drawing";
import { formatMoment } from "./ticks";

export const NO_STACKS = "A process's backing is its resident size, which has no stacks";

// The change that shows who holds the peak. `stacked` is the measure that the server stacks.
export function showingHolders(state: State, stacked: Measure): Partial<State> {
  const isResident = state.measure === "backing" && stacked !== "backing";
  if (isResident) showNotice(`${NO_STACKS}. This is who holds the allocated bytes.`);
  return {
    ...(state.of === "peak" ? {} : { of: "peak", zoom: undefined, weight: undefined }),
    ...(isResident ? { measure: stacked } : {}),
  };
}

export class PeakMarker {
  readonly element = html("div", { class: "peak-lane" });
  peak: Peak | undefined;
  private readonly button = button("", "Show who holds this memory", () => {
    const { store } = this.axis;
    if (this.peak) store.set(showingHolders(store.state, this.peak.measure));
  });

  constructor(
    private readonly axis: Axis,
    onChange: () => void,
  ) {
    this.button.className = "peak";
    this.button.hidden = true;
    this.element.append(this.button);
    const loader = new Loader("peak", this.element, (peak) => {
      this.peak = peak;
      this.place();
      onChange();
      return peak.bytes ? undefined : "nothing is held in the selection";
    });
    axis.watch((state) => {
      loader.load(isExported ? { measure: state.measure } : filterOf(state));
      this.place();
    });
  }

  // A peak that is out of view waits at the edge, and points the way.
  private place(): void {
    const { axis, peak, button } = this;
    button.hidden = !peak?.bytes;
    if (!peak || !axis.width) return;
    const x = axis.x(peak.time);
    const measure = peak.measure === axis.store.state.measure ? "" : ` ${peak.measure}`;
    const moment = formatMoment(peak.time, Math.min(axis.length / axis.width, peak.time / 100));
    button.replaceChildren(
      `${x < 0 ? "← " : ""}Peak${measure} `,
      html("strong", {}, formatQuantity(peak.bytes, "bytes")),
      ` at ${moment}${x > axis.width ? " →" : ""}`,
    );
    const width = button.offsetWidth;
    button.style.left = `${snap(clamp(x - width / 2, 0, axis.width - width))}px`;
  }
}
