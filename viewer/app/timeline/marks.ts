// What lies across all tracks: the selection, and the crosshair with its time.
import { html } from "../../shared/elements";
import { isExported } from "../api";
import { clamp, type Axis } from "./axis";
import { snap } from "./drawing";
import { momentText } from "./ticks";

export class Marks {
  private readonly selection = html("div", { class: "selected-range", hidden: "" });
  private readonly crosshair = html("div", { class: "crosshair", hidden: "" });
  readonly element = html("div", { class: "marks" }, this.selection, this.crosshair);
  readonly moment = html("div", { class: "moment", hidden: "" });
  pointerX: number | undefined;

  constructor(private readonly axis: Axis) {
    axis.watch(() => {
      this.placeSelection();
      this.point(this.pointerX);
    });
  }

  point(x: number | undefined): void {
    const { axis, crosshair, moment } = this;
    this.pointerX = x;
    crosshair.hidden = moment.hidden = x === undefined;
    if (x === undefined) return;
    crosshair.style.left = `${snap(x)}px`;
    moment.textContent = momentText(axis, axis.time(x));
    const width = moment.offsetWidth;
    moment.style.left = `${snap(clamp(x - width / 2, 0, axis.width - width))}px`;
  }

  private placeSelection(): void {
    const { axis, selection } = this;
    const range = isExported ? undefined : axis.selection;
    selection.hidden = !range;
    if (!range) return;
    // An edge that is out of view stays just so, however far the zoom has carried it.
    const edge = (time: number) => snap(clamp(axis.x(time), -4, axis.width + 4));
    selection.style.left = `${edge(range.start)}px`;
    selection.style.width = `${Math.max(1, edge(range.end) - edge(range.start))}px`;
  }
}
