// The row of large numbers at the top of the overview.
import { html, svg } from "../../shared/elements";
import { counted, formatCount, formatQuantity } from "../../shared/quantity";
import type { Recording } from "../answers";
import { kindTitle } from "../profile/kinds";
import type { Report } from "../report-answer";
import { fragmentOf, type State } from "../state";

const time = (value: number) => formatQuantity(value, "nanoseconds");

function figure(name: string, value: string, detail: string, state: Partial<State>): HTMLElement {
  return html(
    "a",
    { class: "figure", href: fragmentOf({ page: "timeline", ...state }) },
    html("span", { class: "muted" }, name),
    html("strong", {}, value),
    html("span", { class: "muted clipped" }, detail),
  );
}

function sparkline({ values, peak }: { values: number[]; peak: number }): SVGElement {
  const steps = values.map((value, index) => `V${1 - value / peak}H${index + 1}`).join("");
  const box = { viewBox: `0 0 ${values.length} 1`, preserveAspectRatio: "none" };
  return svg("svg", box, svg("path", { d: `M0 1${steps}V1Z` }));
}

export function figures(
  recording: Recording,
  report: Pick<Report, "cpu" | "off_cpu" | "peak" | "series" | "runtime">,
): HTMLElement {
  const { cpu, off_cpu, peak, series, runtime } = report;
  const processes = counted(recording.processes, "process", "processes");
  const all = [figure("Duration", time(recording.end), processes, {})];
  if (cpu) all.push(figure("CPU time", time(cpu.value), counted(cpu.count, "sample"), { of: "cpu" }));
  if (off_cpu?.value) {
    const name = kindTitle(off_cpu.kind, off_cpu.sampled);
    all.push(figure(name, time(off_cpu.value), counted(off_cpu.count, "wait"), { of: "off-cpu" }));
  }
  if (peak?.value) {
    const size = formatQuantity(peak.value, "bytes");
    const element = figure("Peak memory", size, `at ${time(peak.time_ns ?? 0)}`, { of: "peak" });
    if (series?.peak) element.append(sparkline(series));
    all.push(element);
  }
  if (runtime?.compilations.count) {
    const { value, count } = runtime.compilations;
    all.push(figure("Compiling", time(value), counted(count, "compilation"), { of: "compile" }));
  }
  if (runtime?.collections.count) {
    const { value, count } = runtime.collections;
    all.push(figure("GC pauses", time(value), counted(count, "collection"), { of: "gc" }));
  }
  if (runtime?.dispatch.count) {
    const calls = formatCount(runtime.dispatch.count);
    all.push(figure("Dynamic calls", calls, "from your code", { of: "dispatch" }));
  }
  return html("div", { class: "figures" }, ...all);
}
