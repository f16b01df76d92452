// The callers and the callees of one function, over all the stacks that have it.
import { html } from "../../shared/elements";
import { formatQuantity, formatShare } from "../../shared/quantity";
import type { Neighbour, Neighbours } from "../answers";
import type { Context } from "../context";
import { Loader } from "../loader";
import { placeText } from "../places";
import { editOnRightClick } from "./editor";
import { clipped, figure, headings, Hinted, shareCells, type Panel } from "./panel";
import type { Question } from "./question";
import { shortName } from "./short-name";

const MOST_LISTED = 100; // by the server
const HINT = "Click a frame to see what calls it and what it calls.";

function subject(name: string, { value, self, total, unit }: Neighbours): HTMLElement {
  const weigh = (part: number) => `${formatQuantity(part, unit)} (${formatShare(part, total)})`;
  const figures = html("span", { class: "muted" }, `Total ${weigh(value)}, self ${weigh(self)}`);
  return html("div", { class: "subject" }, html("strong", { title: name }, name), figures);
}

export class NeighboursPanel extends Hinted implements Panel {
  private readonly rows = html("div", { class: "entries" });
  private readonly loader = new Loader("neighbours", this.content, (answer, asked) =>
    this.show(answer, String(asked.function)),
  );

  constructor(private readonly context: Context) {
    super("neighbours");
    this.content.append(this.rows);
  }

  load({ query }: Question): void {
    const { function: name, lines, internals } = this.context.store.state;
    if (this.setHint(name ? "" : HINT)) return;
    this.loader.load({ ...query, lines, internals, function: name });
  }

  private show(answer: Neighbours, name: string): string | undefined {
    if (!answer.value) return `no stack of this selection has ${shortName(name)}`;
    this.rows.replaceChildren(
      subject(name, answer),
      this.list("callers", "Called by", answer),
      this.list("callees", "Calls", answer),
    );
    this.rows.scrollTop = 0;
    return undefined;
  }

  private list(side: "callers" | "callees", title: string, answer: Neighbours): HTMLElement {
    const rows = answer[side].map((neighbour) => this.row(neighbour, answer));
    const cut = rows.length >= MOST_LISTED ? `Only the largest ${MOST_LISTED} are listed` : "";
    const note = rows.length ? cut : "Nothing";
    return html(
      "section",
      { class: side },
      headings([title, "over-share"]),
      ...rows,
      ...(note ? [html("div", { class: "more muted" }, note)] : []),
    );
  }

  private row(neighbour: Neighbour, { value, unit, has_scope_frames }: Neighbours): HTMLElement {
    const { name, file, line } = neighbour;
    const row = html(
      "button",
      { class: "entry" },
      ...shareCells(neighbour.value, value),
      figure(formatQuantity(neighbour.value, unit), "value"),
      html(
        "span",
        { class: "named" },
        clipped(has_scope_frames ? name : shortName(name), "name", name),
        clipped(placeText(neighbour), "place muted", file),
      ),
    );
    row.addEventListener("click", () => {
      this.context.store.set({ function: name, file, line: line || undefined });
    });
    editOnRightClick(this.context, row, () => neighbour);
    return row;
  }
}
