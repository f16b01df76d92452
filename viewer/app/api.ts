// Asks the server, or in an exported page the answers that were stored in it.
import type { Answers } from "./answers";

export type Parameters = Record<string, string | number | boolean | undefined>;

// An exported page has them as JSON in this element, under "recording", "report", "functions",
// "annotation ID", "memory MEASURE", "peak MEASURE", "tree KIND" and "sites KIND", each for the
// whole of what was exported. A comparison adds those two and "unit_changes SORT", each with " diff"
// and with " normalize" at the end.
const stored = document.getElementById("answers")?.textContent;
const storedAnswers = stored ? (JSON.parse(stored) as Record<string, unknown>) : undefined;
const VARIANTS: Record<string, string | undefined> = { tree: "of", sites: "of", annotation: "id", unit_changes: "sort" };

export const isExported = storedAnswers !== undefined;

export function queryString(parameters: Parameters): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(parameters)) {
    if (value === undefined || value === false || value === "") continue;
    query.set(name, typeof value === "string" ? value : String(Math.round(Number(value))));
  }
  return query.toString();
}

async function request(name: string, parameters: Parameters, method: string): Promise<unknown> {
  const response = await fetch(`api/${name}?${queryString(parameters)}`, { method }).catch(() => {
    throw new Error("wick view is no longer running");
  });
  const answer = (await response.json()) as { error?: string };
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

export async function ask<Name extends keyof Answers>(
  name: Name,
  parameters: Parameters = {},
): Promise<Answers[Name]> {
  if (!storedAnswers) return (await request(name, parameters, "GET")) as Answers[Name];
  const variant = parameters[VARIANTS[name] ?? "measure"];
  const manner = ["normalize", "diff"].find((parameter) => parameters[parameter]);
  const key = [name, variant, manner].filter((part) => part !== undefined).join(" ");
  const answer = storedAnswers[key] ?? storedAnswers[name];
  if (!answer) throw new Error("this is not in the exported page; wick view has it");
  const { error } = answer as { error?: string };
  if (error) throw new Error(error);
  return answer as Answers[Name];
}

export async function openInEditor(file: string, line: number): Promise<void> {
  await request("open", { file, line }, "POST");
}
