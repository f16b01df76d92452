// A source file with its costs, as columns and as rows of one height: the lines, and under some of
// them their types and targets.
import type { LineCost, Source, Unit } from "../answers";
import { kindHeading, kindTitle } from "./kinds";

const USUAL_KINDS = ["cpu", "off-cpu", "alloc", "dispatch", "convert"];
const COSTLY_SHARE = 0.02; // of the file's costliest line
const LABELS_OF_COSTLY = 2; // and of the chosen line, in other kinds than the current one
const NOTABLE_SHARE = 0.01; // of the line

export interface Column {
  kind: string;
  field: "own" | "total";
  heading: string;
  title: string;
  most: number;
}

export interface Row {
  line: number;
  // If it is not the line itself.
  note?: { kind: string; unit: Unit; value: number; text: string };
}

function notesOf({ kind, unit, labels, own }: LineCost, line: number, listsAll: boolean): Row[] {
  const named = labels.filter(({ label }) => label);
  const notable = named.filter(({ value }) => value >= own * NOTABLE_SHARE);
  const listed = listsAll ? named : notable.slice(0, LABELS_OF_COSTLY);
  const notes = listed.map(({ label, target, value }) => {
    const text = target && target !== label ? `${label} → ${target}` : label;
    return { kind, unit, value, text };
  });
  const rest = own - notes.reduce((sum, { value }) => sum + value, 0);
  if (notes.length && rest > (listsAll ? 0 : own * NOTABLE_SHARE))
    notes.push({ kind, unit, value: rest, text: "others" });
  return notes.map((note) => ({ line, note }));
}

export class Listing {
  readonly lines: string[];
  readonly columns: Column[];
  private readonly costs: Map<number, LineCost[]>;

  constructor(
    readonly file: string,
    readonly source: Source,
    readonly kind: string,
  ) {
    this.lines = source.text?.replace(/\r?\n$/, "").split(/\r?\n/) ?? [];
    this.costs = new Map(source.lines.map(({ line, costs }) => [line, costs]));
    const others = USUAL_KINDS.filter((other) => other !== kind);
    const own = this.column(kind, "own");
    const total = source.lines.some(({ line }) => {
      const cost = this.cost(line, kind);
      return cost && cost.total > cost.own;
    });
    this.columns = [
      own,
      ...(total ? [this.column(kind, "total")] : []),
      ...others.map((other) => this.column(other, "own")).filter(({ most }) => most),
    ];
  }

  cost(line: number, kind: string): LineCost | undefined {
    return this.costs.get(line)?.find((cost) => cost.kind === kind);
  }

  // By the current kind, the costliest first.
  ranking(): number[] {
    const weigh = (line: number, field: Column["field"]) =>
      this.cost(line, this.kind)?.[field] ?? 0;
    return [...this.costs.keys()]
      .filter((line) => line && weigh(line, "own") + weigh(line, "total"))
      .sort((a, b) => weigh(b, "own") - weigh(a, "own") || weigh(b, "total") - weigh(a, "total"));
  }

  // Where the text is missing or has become too short, the lines that have costs are still listed.
  rows(chosen: number | undefined): Row[] {
    const beyond = [...this.costs.keys()].filter((line) => line > this.lines.length);
    const numbers = [...this.lines.map((_, index) => index + 1), ...beyond.sort((a, b) => a - b)];
    const rows: Row[] = [];
    for (const line of numbers) {
      rows.push({ line });
      if (this.costs.has(line)) rows.push(...this.notes(line, line === chosen));
    }
    return rows;
  }

  private notes(line: number, isChosen: boolean): Row[] {
    return this.columns.flatMap(({ kind, field, most }) => {
      const cost = this.cost(line, kind);
      if (!cost || field !== "own" || (!isChosen && cost.own < most * COSTLY_SHARE)) return [];
      // Every hot line has been preempted at some time.
      if (kind === "off-cpu" && kind !== this.kind) return [];
      return notesOf(cost, line, isChosen && kind === this.kind);
    });
  }

  private column(kind: string, field: Column["field"]): Column {
    let most = 0;
    for (const { line } of this.source.lines)
      most = Math.max(most, this.cost(line, kind)?.[field] ?? 0);
    const isOwn = field === "own";
    const where = isOwn ? "where the line is the site" : "of the line and all that it calls";
    const heading = isOwn ? kindHeading(kind) : "+ callees";
    return { kind, field, most, heading, title: `${kindTitle(kind)} ${where}` };
  }
}
