// How sizes or durations are spread over the powers of two, as `wick hist` has it.
import { html } from "../../shared/elements";
import { formatCount, formatQuantity, formatShare } from "../../shared/quantity";
import type { Histogram } from "../answers";
import { Loader } from "../loader";
import { meter } from "../shell/controls";
import { kindTitle } from "./kinds";
import { figure, headings, Hinted, type Panel } from "./panel";
import type { Question } from "./question";
import { caveatList, emptiness } from "./summary";

function bucketRows({ buckets, unit }: Histogram): HTMLElement[] {
  const most = Math.max(...buckets.map(({ count }) => count));
  const all = buckets.reduce((sum, { count }) => sum + count, 0);
  return buckets.map(({ low, high, count, total }) =>
    html(
      "div",
      { class: "entry bucket" },
      figure(formatQuantity(low, unit)),
      figure(formatQuantity(high, unit), "muted"),
      meter(count, most),
      figure(count ? formatCount(count) : "", "count"),
      figure(count ? formatShare(count, all) : "", "muted"),
      figure(count ? formatQuantity(total, unit) : "", "muted"),
    ),
  );
}

export class HistogramPanel extends Hinted implements Panel {
  private readonly rows = html("div", { class: "entries" });
  private readonly loader = new Loader("histogram", this.content, (answer) => this.show(answer));

  constructor() {
    super("histogram");
    this.content.append(this.rows);
  }

  load({ kind, query }: Question): void {
    const hint = `“${kindTitle(kind.name)}” has no sizes or durations, and so no histogram.`;
    if (!this.setHint(kind.has_histogram ? "" : hint)) this.loader.load(query);
  }

  private show(histogram: Histogram): string | undefined {
    this.rows.replaceChildren(
      ...caveatList(histogram.caveats),
      headings(
        ["from", "number"],
        ["below", "number"],
        ["", ""],
        [histogram.counted, "number"],
        ["share", "number"],
        ["total", "number"],
      ),
      ...bucketRows(histogram),
    );
    return histogram.buckets.length ? undefined : emptiness(histogram);
  }
}
